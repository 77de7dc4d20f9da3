pkg_check_modules(hwloc REQUIRED IMPORTED_TARGET GLOBAL hwloc)

plumbcl_sources(sources .)
add_library(plumbcl_scheduler STATIC ${sources})
target_link_libraries(plumbcl_scheduler PUBLIC Threads::Threads PRIVATE PkgConfig::hwloc)
