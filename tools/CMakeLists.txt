find_package(CLI11 2.1 REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)

add_subdirectory(capture)

add_compile_definitions(CL_HPP_TARGET_OPENCL_VERSION=300 CL_HPP_ENABLE_EXCEPTIONS)
# These programs only wait for the driver, and their libraries' templates take long to optimise.
add_compile_options(-O0)

add_subdirectory(judge)

plumbcl_sources(sources command doctor)
add_executable(plumbcl_command ${sources})
set_target_properties(plumbcl_command PROPERTIES OUTPUT_NAME plumbcl)
target_compile_definitions(plumbcl_command PRIVATE PLUMBCL_VERSION="${PROJECT_VERSION}")
# `plumbcl record` is copied to other machines, so it needs no shared library but the C library.
target_link_libraries(plumbcl_command PRIVATE plumbcl_judge plumbcl_cache plumbcl_capture CLI11::CLI11
                      fmt::fmt-header-only nlohmann_json::nlohmann_json -static-libstdc++ -static-libgcc)
add_dependencies(plumbcl_command plumbcl_capture_layer)

# The command defines OpenCL's functions itself, from this list: see command/late_loader.h.
file(READ ${OpenCL_INCLUDE_DIR}/CL/cl.h declarations)
string(REGEX MATCHALL "CL_API_CALL[ \n]+cl[A-Za-z0-9]+" functions "${declarations}")
list(TRANSFORM functions REPLACE "CL_API_CALL[ \n]+(.+)" "OPENCL_FUNCTION(\\1)\n")
string(JOIN "" functions ${functions})
file(GENERATE OUTPUT opencl_functions.inc CONTENT "${functions}")
target_include_directories(plumbcl_command PRIVATE ${CMAKE_CURRENT_BINARY_DIR} ${OpenCL_INCLUDE_DIRS})
target_link_options(plumbcl_command PRIVATE LINKER:--as-needed)

file(MAKE_DIRECTORY ${CMAKE_BINARY_DIR}/share/man/man1)
add_custom_command(TARGET plumbcl_command POST_BUILD
                   COMMAND plumbcl_command --internal-man-page > ${CMAKE_BINARY_DIR}/share/man/man1/plumbcl.1 VERBATIM)

add_executable(plumbcl_demo demo/main.cpp)
set_target_properties(plumbcl_demo PROPERTIES OUTPUT_NAME plumbcl-demo)
target_link_libraries(plumbcl_demo PRIVATE OpenCL::OpenCL)
# The host must round as the kernel does.
target_compile_options(plumbcl_demo PRIVATE -ffp-contract=off)
