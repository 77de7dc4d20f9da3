plumbcl_add_tests(case_tests plumbcl_test_support)
target_compile_definitions(case_tests PRIVATE PLUMBCL_CASES_DIR="${CMAKE_CURRENT_SOURCE_DIR}/kernels")
