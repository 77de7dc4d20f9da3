find_package(nlohmann_json 3.11 REQUIRED)
# Linked in, so that it cannot clash with the one that Python or the JVM has loaded.
find_library(PLUMBCL_FFI NAMES libffi_pic.a ffi REQUIRED)
# GCC's, which names the lines of the host's calls on the debug device. Only GCC itself looks in its folder.
file(GLOB gcc_folders /usr/lib/gcc/*/*)
find_library(PLUMBCL_BACKTRACE NAMES libbacktrace.a PATHS ${gcc_folders} REQUIRED)
find_path(PLUMBCL_BACKTRACE_INCLUDE backtrace.h PATHS ${gcc_folders} PATH_SUFFIXES include REQUIRED)
set_source_files_properties(checker/call_site.cpp PROPERTIES COMPILE_OPTIONS -idirafter${PLUMBCL_BACKTRACE_INCLUDE})

plumbcl_sources(sources . checker checker/kernel code launch reference spirv)
add_library(plumbcl_runtime STATIC ${sources})
target_link_libraries(plumbcl_runtime PUBLIC plumbcl_scheduler plumbcl_protocol plumbcl_cache
                      PRIVATE nlohmann_json::nlohmann_json ${PLUMBCL_FFI} ${PLUMBCL_BACKTRACE} ${CMAKE_DL_LIBS})
target_compile_definitions(plumbcl_runtime PUBLIC PLUMBCL_VERSION="${PROJECT_VERSION}")
