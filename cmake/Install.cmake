# What `cmake --install` writes, and the two packages that CPack makes of it. docs/installation.md is the manual.
#
# Its components are `files`, which work wherever they are put; `registration`, which names their place and so is
# left out of the archive; and `bundled`, which only the archive has.

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME files)

# The programs and libraries of the given folders, and those below, that are built beside the driver.
function(plumbcl_private_targets result)
  set(found)
  foreach(folder IN LISTS ARGN)
    get_directory_property(below DIRECTORY ${folder} SUBDIRECTORIES)
    plumbcl_private_targets(found_below ${below})
    list(APPEND found ${found_below})
    get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
    foreach(target IN LISTS targets)
      get_target_property(type ${target} TYPE)
      get_target_property(program_folder ${target} RUNTIME_OUTPUT_DIRECTORY)
      if(type MATCHES "SHARED|MODULE" OR (type STREQUAL EXECUTABLE AND program_folder STREQUAL PLUMBCL_PRIVATE_DIR))
        list(APPEND found ${target})
      endif()
    endforeach()
  endforeach()
  set(${result} ${found} PARENT_SCOPE)
endfunction()

# The command and the driver find each other by these relative paths, so the folders are not configurable.
plumbcl_private_targets(private_targets compiler icd tools)
install(TARGETS ${private_targets} DESTINATION lib/plumbcl)
install(TARGETS plumbcl_command DESTINATION bin)
add_custom_target(plumbcl_installable)
add_dependencies(plumbcl_installable plumbcl_command ${private_targets})

install(FILES icd/cl_plumbcl_tools.h DESTINATION include/CL)
install(FILES ${CMAKE_BINARY_DIR}/share/man/man1/plumbcl.1 DESTINATION share/man/man1)
install(FILES README.md DESTINATION share/doc/plumbcl)
install(DIRECTORY docs DESTINATION share/doc/plumbcl)
install(SCRIPT cmake/install/Notices.cmake)
install(SCRIPT cmake/install/Register.cmake COMPONENT registration)
install(SCRIPT cmake/install/Bundle.cmake COMPONENT bundled EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_SOURCE_DIR}/cmake/install/PerPackage.cmake)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_NAME plumbcl)
set(CPACK_PACKAGE_FILE_NAME plumbcl-${PROJECT_VERSION}-linux-x86_64)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "OpenCL driver for x86-64 CPUs")
set(CPACK_PACKAGE_CONTACT "none (a local build)" CACHE STRING "The .deb's Maintainer field")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE zstd)
set(CPACK_DEBIAN_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "Runs unmodified OpenCL programs on every core, through the system's ICD loader.
It includes its compiler, and the plumbcl command.")
set(CPACK_DEBIAN_PACKAGE_PROVIDES opencl-icd)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "ocl-icd-libopencl1 | libopencl1")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "llvm-spirv-22 | llvm-spirv-21 | llvm-spirv-20 | llvm-spirv-19")
include(CPack)
