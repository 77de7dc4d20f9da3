plumbcl_add_tests(capture_tests plumbcl_capture plumbcl_cache plumbcl_test_support)
target_compile_definitions(capture_tests PRIVATE LAYER="$<TARGET_FILE:plumbcl_capture_layer>"
                           FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures" C_COMPILER="${CMAKE_C_COMPILER}")
add_dependencies(capture_tests plumbcl_capture_layer plumbcl_driver plumbcl_helper)
