plumbcl_add_tests(api_tests plumbcl_test_support)
target_compile_options(api_tests PRIVATE -Wno-deprecated-declarations)
add_dependencies(api_tests plumbcl_driver plumbcl_helper)
target_compile_definitions(api_tests PRIVATE PLUMBCL_SANITIZED=$<BOOL:${PLUMBCL_SANITIZE}>)
