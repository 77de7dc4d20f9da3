plumbcl_add_tests(features_tests plumbcl_test_support ${CMAKE_DL_LIBS})
