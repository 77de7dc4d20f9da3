if(NOT PLUMBCL_SANITIZE)
  add_executable(scripted_helper helper/main.cpp)
  set_target_properties(scripted_helper PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests/helpers)
  target_link_libraries(scripted_helper PRIVATE plumbcl_protocol)
endif()

plumbcl_add_tests(protocol_tests plumbcl_protocol plumbcl_cache plumbcl_test_support)
set_source_files_properties(helper_test.cpp PROPERTIES COMPILE_DEFINITIONS HELPER="$<TARGET_FILE:scripted_helper>")
add_dependencies(protocol_tests scripted_helper)
