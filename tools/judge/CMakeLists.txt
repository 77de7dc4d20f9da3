foreach(template page.html launch.html)
  file(READ ${template} text)
  file(CONFIGURE OUTPUT ${template}.inc CONTENT "R\"html(@text@)html\"\n" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${template})
endforeach()

plumbcl_sources(sources .)
add_library(plumbcl_judge OBJECT ${sources})
target_include_directories(plumbcl_judge PRIVATE ${CMAKE_CURRENT_BINARY_DIR} ${OpenCL_INCLUDE_DIRS})
target_link_libraries(plumbcl_judge PRIVATE fmt::fmt-header-only nlohmann_json::nlohmann_json)
target_precompile_headers(plumbcl_judge PRIVATE <fmt/format.h> <algorithm> <chrono> <cmath> <deque> <functional> <map>
                          <memory> <optional> <ostream> <set> <span> <vector>)
# These go through every element.
set_source_files_properties(dispute.cpp doubts.cpp evidence.cpp number.cpp order_profile.cpp stored_types.cpp suspect.cpp
                            PROPERTIES COMPILE_OPTIONS -O1 SKIP_PRECOMPILE_HEADERS ON)
