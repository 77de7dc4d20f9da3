pkg_check_modules(hwloc REQUIRED IMPORTED_TARGET GLOBAL hwloc)

plumbcl_sources(sources .)
add_library(plumbcl_scheduler STATIC ${sources})
target_link_libraries(plumbcl_scheduler PUBLIC Threads::Threads PRIVATE PkgConfig::hwloc)

# One TLS descriptor makes the loader put all the driver's thread-local data beside the thread, if there is room.
# Otherwise each thread's first use would allocate it, and the C library ends the process when that fails.
set_source_files_properties(thread.cpp PROPERTIES COMPILE_OPTIONS -mtls-dialect=gnu2)
