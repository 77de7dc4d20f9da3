find_package(CLI11 2.1 REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)

add_compile_definitions(CL_HPP_TARGET_OPENCL_VERSION=300 CL_HPP_ENABLE_EXCEPTIONS)
# These programs only wait for the driver, and their libraries' templates take long to optimise.
add_compile_options(-O0)

plumbcl_sources(sources command)
add_executable(plumbcl_command ${sources})
set_target_properties(plumbcl_command PROPERTIES OUTPUT_NAME plumbcl)
target_compile_definitions(plumbcl_command PRIVATE PLUMBCL_VERSION="${PROJECT_VERSION}")
target_link_libraries(plumbcl_command PRIVATE plumbcl_cache CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json
                                              OpenCL::OpenCL)

add_executable(plumbcl_demo demo/main.cpp)
set_target_properties(plumbcl_demo PROPERTIES OUTPUT_NAME plumbcl-demo)
target_link_libraries(plumbcl_demo PRIVATE OpenCL::OpenCL)
# The host must round as the kernel does.
target_compile_options(plumbcl_demo PRIVATE -ffp-contract=off)
