# Writes plumbcl.icd. This runs at installation, since `cmake --install --prefix` chooses the place only then.

get_filename_component(prefix "${CMAKE_INSTALL_PREFIX}/" ABSOLUTE)
string(REGEX REPLACE "/$" "" prefix "${prefix}")
if(prefix MATCHES "^/usr(/local)?$")
  set(vendors /etc/OpenCL/vendors)
else()
  # Nothing is written outside a prefix that the user chose. If it is a Conda environment, its loader looks here.
  set(vendors "${prefix}/etc/OpenCL/vendors")
endif()

set(icd "$ENV{DESTDIR}${vendors}/plumbcl.icd")
message(STATUS "Installing: ${icd}")
file(WRITE "${icd}" "${prefix}/lib/plumbcl/libplumbcl.so\n")
file(CHMOD "${icd}" PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
list(APPEND CMAKE_INSTALL_MANIFEST_FILES "${vendors}/plumbcl.icd")
