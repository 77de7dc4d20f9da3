find_package(nlohmann_json 3.11 REQUIRED)

plumbcl_sources(sources .)
add_library(plumbcl_test_support STATIC ${sources})
target_compile_options(plumbcl_test_support PRIVATE -O0)
target_link_libraries(plumbcl_test_support PUBLIC OpenCL::OpenCL PRIVATE nlohmann_json::nlohmann_json)
