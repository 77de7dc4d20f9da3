find_package(nlohmann_json 3.11 REQUIRED)
# Linked in, so that it cannot clash with the one that Python or the JVM has loaded.
find_library(PLUMBCL_FFI NAMES libffi_pic.a ffi REQUIRED)

plumbcl_sources(sources . checker code launch reference spirv)
add_library(plumbcl_runtime STATIC ${sources})
target_link_libraries(plumbcl_runtime PUBLIC plumbcl_scheduler plumbcl_protocol plumbcl_cache
                      PRIVATE nlohmann_json::nlohmann_json ${PLUMBCL_FFI} ${CMAKE_DL_LIBS})
target_compile_definitions(plumbcl_runtime PUBLIC PLUMBCL_VERSION="${PROJECT_VERSION}")
