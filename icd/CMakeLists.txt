plumbcl_sources(sources .)
add_library(plumbcl_driver SHARED ${sources})
target_link_libraries(plumbcl_driver PRIVATE plumbcl_runtime)

# The host sees only the loader's entry points, and cannot unmap code that our threads are running.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(plumbcl_driver PROPERTIES OUTPUT_NAME plumbcl LINK_DEPENDS ${exports})
target_link_options(plumbcl_driver PRIVATE LINKER:--version-script=${exports},-Bsymbolic,--as-needed,-z,nodelete)
# A sanitizer's routines come from the host, and must be able to intercept the C++ library's.
if(NOT PLUMBCL_SANITIZE)
  target_link_options(plumbcl_driver PRIVATE -static-libstdc++ LINKER:--no-undefined)
endif()

file(GENERATE OUTPUT ${PLUMBCL_VENDORS_DIR}/plumbcl.icd CONTENT "$<TARGET_FILE:plumbcl_driver>\n")
