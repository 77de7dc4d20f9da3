plumbcl_sources(sources .)
add_library(plumbcl_runtime STATIC ${sources})
target_link_libraries(plumbcl_runtime PUBLIC plumbcl_scheduler)
target_compile_definitions(plumbcl_runtime PUBLIC PLUMBCL_VERSION="${PROJECT_VERSION}")
