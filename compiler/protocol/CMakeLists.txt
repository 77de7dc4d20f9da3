find_package(nlohmann_json 3.11 REQUIRED)

plumbcl_sources(sources .)
add_library(plumbcl_protocol STATIC ${sources})
target_link_libraries(plumbcl_protocol PRIVATE nlohmann_json::nlohmann_json plumbcl_cache)
