# CPack reads this once for each kind of package.

if(CPACK_GENERATOR STREQUAL "DEB")
  # Staged as a distribution would, so that the registration names the final path. It is deliberately no conffile,
  # which `dpkg --remove` would leave behind.
  set(CPACK_SET_DESTDIR ON)
  set(CPACK_INSTALL_PREFIX /usr)
  # Unless these are named, CPack writes them to call ldconfig, which our private libraries do not need; and a package
  # with a postrm stays in dpkg's database after its removal. CPack warns that they are missing, and adds none.
  set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_LIST_DIR}/postinst ${CMAKE_CURRENT_LIST_DIR}/postrm)
else()
  list(GET CPACK_INSTALL_CMAKE_PROJECTS 0 build)
  set(CPACK_INSTALL_CMAKE_PROJECTS "${build};PlumbCL;files;/" "${build};PlumbCL;bundled;/")
endif()
