add_executable(host_mistakes host/main.c host/handles.c host/pointers.c host/ordering.c host/svm.c)
add_executable(launch_source launch_source.c)
foreach(program host_mistakes launch_source)
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests/helpers)
  # Findings name their lines. Valgrind 3.19 cannot read the DWARF 5 of Clang.
  target_compile_options(${program} PRIVATE -O0 -gdwarf-4)
  target_link_libraries(${program} PRIVATE OpenCL::OpenCL)
endforeach()

plumbcl_add_python_tests(debug_tests)
