add_library(mock_vendor MODULE mock_vendor.cpp)
set_target_properties(mock_vendor PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests/lib)
target_compile_options(mock_vendor PRIVATE -O0)

add_executable(like_sycl like_sycl.cpp)
set_target_properties(like_sycl PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests/bin)
target_link_libraries(like_sycl PRIVATE OpenCL::OpenCL)

plumbcl_add_python_tests(compare_tests)
