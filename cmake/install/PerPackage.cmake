# CPack reads this once for each kind of package.

if(CPACK_GENERATOR STREQUAL "DEB")
  # Staged as a distribution would, so that the registration names the final path. It is deliberately no conffile,
  # which `dpkg --remove` would leave behind.
  set(CPACK_SET_DESTDIR ON)
  set(CPACK_INSTALL_PREFIX /usr)
else()
  list(GET CPACK_INSTALL_CMAKE_PROJECTS 0 build)
  set(CPACK_INSTALL_CMAKE_PROJECTS "${build};PlumbCL;files;/" "${build};PlumbCL;bundled;/")
endif()
