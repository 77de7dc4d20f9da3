# Adds to the archive the libraries that a machine may lack, since its user may not be able to install them.

set(CMAKE_GET_RUNTIME_DEPENDENCIES_PLATFORM linux+elf)
set(CMAKE_GET_RUNTIME_DEPENDENCIES_TOOL objdump)
set(CMAKE_GET_RUNTIME_DEPENDENCIES_COMMAND objdump)
set(on_every_system "^(ld-linux|lib(c|m|gcc_s|z|zstd|udev)\\.so)")
set(private "${CMAKE_INSTALL_PREFIX}/lib/plumbcl")

function(bundle_for binary search_path)
  file(GET_RUNTIME_DEPENDENCIES EXECUTABLES "${binary}" RESOLVED_DEPENDENCIES_VAR libraries
       PRE_EXCLUDE_REGEXES "${on_every_system}")
  if(libraries)
    file(INSTALL ${libraries} DESTINATION "${private}/bundled" FOLLOW_SYMLINK_CHAIN)
    execute_process(COMMAND patchelf --set-rpath "${search_path}" "${binary}" COMMAND_ERROR_IS_FATAL ANY)
  endif()
endfunction()

file(GLOB binaries "${private}/*")
foreach(binary IN LISTS binaries)
  # The system's copy comes first: the host's MPI library will share whichever hwloc we load, and may need a newer one.
  bundle_for("${binary}" "/usr/lib/x86_64-linux-gnu:/usr/lib64:$ORIGIN/bundled")
endforeach()
bundle_for("${CMAKE_INSTALL_PREFIX}/bin/plumbcl" "$ORIGIN/../lib/plumbcl/bundled")
