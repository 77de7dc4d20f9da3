plumbcl_add_tests(spirv_tests plumbcl_test_support)
target_compile_definitions(spirv_tests PRIVATE CLANG="${PLUMBCL_CLANG}")
add_dependencies(spirv_tests plumbcl_driver plumbcl_helper)
