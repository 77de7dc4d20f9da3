add_executable(program_host host/main.cpp)
set_target_properties(program_host PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests/helpers)
target_compile_options(program_host PRIVATE -O0)
target_link_libraries(program_host PRIVATE plumbcl_test_support)

plumbcl_add_tests(program_tests plumbcl_test_support)
set_source_files_properties(between_runs_test.cpp PROPERTIES COMPILE_DEFINITIONS
  "HOST=\"$<TARGET_FILE:program_host>\";DRIVER=\"$<TARGET_FILE:plumbcl_driver>\";HELPER=\"$<TARGET_FILE:plumbcl_helper>\"")
set_source_files_properties(binary_test.cpp PROPERTIES COMPILE_DEFINITIONS
  "FIXTURES=\"${CMAKE_CURRENT_SOURCE_DIR}/fixtures\"")
add_dependencies(program_tests program_host plumbcl_driver plumbcl_helper)
