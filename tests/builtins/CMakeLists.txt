plumbcl_add_tests(builtins_test plumbcl_test_support)
target_compile_definitions(builtins_test PRIVATE PLUMBCL_CLANG="${PLUMBCL_CLANG}")
