find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

# Intel's runtime brings its own libstdc++, and does not load into a process that holds an older one. For the same
# reason fmt's shared library is avoided.
add_link_options(-static-libstdc++)

plumbcl_sources(runner_sources runner)
add_library(plumbcl_bench_runner STATIC ${runner_sources})
target_link_libraries(plumbcl_bench_runner PUBLIC OpenCL::OpenCL
                      PRIVATE fmt::fmt-header-only nlohmann_json::nlohmann_json)
set_source_files_properties(runner/spirv.cpp PROPERTIES COMPILE_DEFINITIONS PLUMBCL_CLANG="${PLUMBCL_CLANG}")

add_executable(plumbcl_bench_probe probe.cpp)
set_target_properties(plumbcl_bench_probe PROPERTIES OUTPUT_NAME plumbcl-bench-probe
                      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(plumbcl_bench_probe PRIVATE plumbcl_bench_runner)

plumbcl_sources(model_sources models)
add_executable(plumbcl_bench main.cpp ${model_sources})
set_target_properties(plumbcl_bench PROPERTIES OUTPUT_NAME plumbcl-bench)
target_link_libraries(plumbcl_bench PRIVATE plumbcl_bench_runner CLI11::CLI11)
add_dependencies(plumbcl_bench plumbcl_bench_probe)
set_source_files_properties(main.cpp PROPERTIES COMPILE_DEFINITIONS
  "PLUMBCL_BENCH_KERNELS=\"${CMAKE_CURRENT_SOURCE_DIR}/kernels\";PLUMBCL_BENCH_PROBE=\"$<TARGET_FILE:plumbcl_bench_probe>\"")
set_source_files_properties(runner/limits.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)
# These only parse and print, and their libraries are slow to optimise.
set_source_files_properties(main.cpp runner/json.cpp runner/recording_table.cpp runner/table.cpp
                            PROPERTIES COMPILE_OPTIONS -O0)

if(BUILD_TESTING)
  add_test(NAME bench_answers COMMAND plumbcl_bench --check plumbcl=${PLUMBCL_VENDORS_DIR})
  set_tests_properties(bench_answers PROPERTIES FAIL_REGULAR_EXPRESSION "falls back"
                       ENVIRONMENT "PLUMBCL_LOG=error;PLUMBCL_CACHE_DIR=${CMAKE_BINARY_DIR}/tests/cache")
endif()
