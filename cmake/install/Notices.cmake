# Installs the copyright notices of the libraries that the build used, as their Debian packages give them: those that
# scripts/packages.txt names, and those that come with them.

file(STRINGS "${CMAKE_CURRENT_LIST_DIR}/../../scripts/packages.txt" lines REGEX "^build ")
string(REGEX MATCHALL "[^ ;]+-(dev|headers)" packages "${lines}")
list(APPEND packages libstdc++6 opencl-c-headers valgrind)

set(notices "${CMAKE_INSTALL_PREFIX}/share/doc/plumbcl/notices")
execute_process(COMMAND dpkg-query --show "--showformat=\${source:Package}/\${Package};" ${packages}
                OUTPUT_VARIABLE pairs RESULT_VARIABLE failed ERROR_QUIET)
if(failed)
  message(WARNING "The libraries did not all come from Debian's packages, so ${notices} lacks some of their notices. "
                  "Add them before you pass this installation on.")
endif()

foreach(pair IN LISTS pairs)
  if(NOT pair MATCHES "(.+)/(.+)")
    continue()
  endif()
  set(project ${CMAKE_MATCH_1})
  file(REAL_PATH /usr/share/doc/${CMAKE_MATCH_2}/copyright notice)
  file(INSTALL ${notice} DESTINATION "${notices}" RENAME ${project} MESSAGE_NEVER)

  # A notice refers to the longer licences by their path.
  file(READ ${notice} text)
  string(REGEX MATCHALL "/usr/share/common-licenses/[A-Za-z0-9.-]*[A-Za-z0-9]" licences "${text}")
  foreach(licence IN LISTS licences)
    if(EXISTS ${licence})
      file(INSTALL ${licence} DESTINATION "${notices}/common-licenses" FOLLOW_SYMLINK_CHAIN MESSAGE_NEVER)
    endif()
  endforeach()
endforeach()
list(REMOVE_DUPLICATES CMAKE_INSTALL_MANIFEST_FILES)
