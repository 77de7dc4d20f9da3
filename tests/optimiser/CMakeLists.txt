plumbcl_add_tests(optimiser_tests plumbcl_test_support)
target_compile_definitions(optimiser_tests PRIVATE PLUMBCL_HELPER="$<TARGET_FILE:plumbcl_helper>")
