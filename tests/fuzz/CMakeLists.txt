# libFuzzer targets. They run in the build with AddressSanitizer; any other only tells lint how to compile them.
if(NOT PLUMBCL_SANITIZE MATCHES address)
  plumbcl_sources(sources .)
  add_library(fuzz_sources OBJECT EXCLUDE_FROM_ALL ${sources})
  target_compile_definitions(fuzz_sources PRIVATE HELPER="")
  return()
endif()

target_compile_options(plumbcl_protocol PRIVATE -fsanitize=fuzzer-no-link)
target_compile_options(plumbcl_cache PRIVATE -fsanitize=fuzzer-no-link)
set_source_files_properties(${CMAKE_SOURCE_DIR}/runtime/code/shared_object.cpp TARGET_DIRECTORY plumbcl_runtime
                            PROPERTIES COMPILE_OPTIONS -fsanitize=fuzzer-no-link SKIP_PRECOMPILE_HEADERS ON)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests/bin)
add_executable(fuzz_seeds seeds.cpp)
target_compile_definitions(fuzz_seeds PRIVATE HELPER="$<TARGET_FILE:plumbcl_helper>")
target_link_libraries(fuzz_seeds PRIVATE plumbcl_runtime)

foreach(name options binary cache_entry reply shared_object)
  add_executable(${name}_fuzzer ${name}_fuzzer.cpp)
  target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer)
  target_link_libraries(${name}_fuzzer PRIVATE plumbcl_runtime)
  add_test(NAME ${name}_fuzzer COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run.sh ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${name})
endforeach()
