pkg_check_modules(MPFR REQUIRED IMPORTED_TARGET mpfr>=4.2)

plumbcl_add_tests(math_test plumbcl_test_support PkgConfig::MPFR)
