pkg_check_modules(xxhash REQUIRED libxxhash)

plumbcl_sources(sources .)
add_library(plumbcl_cache STATIC ${sources})
target_include_directories(plumbcl_cache SYSTEM PRIVATE ${xxhash_INCLUDE_DIRS})
