plumbcl_sources(sources .)
add_library(plumbcl_capture STATIC ${sources})
# Recording is done on other machines, so it depends on no shared library but the C library.
target_link_libraries(plumbcl_capture PRIVATE plumbcl_cache fmt::fmt-header-only nlohmann_json::nlohmann_json :libzstd.a)
set_source_files_properties(avx2_digest.cpp PROPERTIES COMPILE_OPTIONS -mavx2)
# The first is mostly templates, and the others only wait or print.
set_source_files_properties(encoding.cpp PROPERTIES COMPILE_OPTIONS -O1)
set_source_files_properties(extract.cpp loader.cpp program_run.cpp recording.cpp PROPERTIES COMPILE_OPTIONS -O0)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS reproducer.c.in)
file(READ reproducer.c.in reproducer)
file(CONFIGURE OUTPUT reproducer.inc CONTENT "R\"C(@reproducer@)C\"\n" @ONLY)
target_include_directories(plumbcl_capture PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

plumbcl_sources(layer_sources layer)
add_library(plumbcl_capture_layer MODULE ${layer_sources})
target_link_libraries(plumbcl_capture_layer PRIVATE plumbcl_capture plumbcl_cache Threads::Threads)
target_include_directories(plumbcl_capture_layer SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/layer/exports.map)
set_target_properties(plumbcl_capture_layer PROPERTIES OUTPUT_NAME plumbcl-capture LINK_DEPENDS ${exports})
target_link_options(plumbcl_capture_layer PRIVATE -static-libstdc++ -static-libgcc
                    LINKER:--version-script=${exports},-Bsymbolic,--as-needed,--no-undefined,-z,nodelete)
