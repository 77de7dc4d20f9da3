find_package(GTest REQUIRED)

set(PLUMBCL_TEST_ENVIRONMENT OCL_ICD_VENDORS=${PLUMBCL_VENDORS_DIR} PLUMBCL_CACHE_DIR=${CMAKE_BINARY_DIR}/tests/cache
    ${PLUMBCL_SANITIZER_ENVIRONMENT})

# A GoogleTest program made of the C++ files in the current folder and linked with the given libraries. It runs as
# one CTest entry, on this build's driver alone. Test programs are mostly waiting for kernels, so they are not optimised.
function(plumbcl_add_tests name)
  plumbcl_sources(sources .)
  add_executable(${name} ${sources})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests/bin)
  target_compile_options(${name} PRIVATE -O0)
  target_link_libraries(${name} PRIVATE GTest::gmock GTest::gtest_main ${ARGN})
  target_precompile_headers(${name} PRIVATE <gmock/gmock.h> <gtest/gtest.h>)
  add_test(NAME ${name} COMMAND ${name} --gtest_output=xml:${CMAKE_BINARY_DIR}/tests/reports/${name}.xml)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${PLUMBCL_TEST_ENVIRONMENT}")
endfunction()

# The pytest files in the current folder, as one CTest entry. scripts/test makes the Python environment.
function(plumbcl_add_python_tests name)
  add_test(NAME ${name} COMMAND ${CMAKE_SOURCE_DIR}/build/venv/bin/python -m pytest ${CMAKE_CURRENT_SOURCE_DIR}
                                --junitxml=${CMAKE_BINARY_DIR}/tests/reports/${name}.xml)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${PLUMBCL_TEST_ENVIRONMENT}")
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
if(PLUMBCL_SANITIZE)
  list(FILTER suites INCLUDE REGEX "/(${PLUMBCL_SANITIZED_SUITES})/CMakeLists.txt$")
endif()
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
