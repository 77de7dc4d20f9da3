plumbcl_sources(generator_sources generator)
add_library(plumbcl_kernel_generator STATIC ${generator_sources})
target_compile_options(plumbcl_kernel_generator PRIVATE -O0)
target_precompile_headers(plumbcl_kernel_generator PRIVATE <algorithm> <functional> <map> <random> <set> <span> <string>)

plumbcl_add_tests(differential_tests plumbcl_kernel_generator plumbcl_test_support)
