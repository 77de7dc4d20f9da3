plumbcl_add_tests(peer_tests plumbcl_test_support ${CMAKE_DL_LIBS})
# Intel's runtime needs a newer C++ library than Debian's, and vanishes if the host has loaded that.
target_link_options(peer_tests PRIVATE -static-libstdc++)
add_dependencies(peer_tests plumbcl_driver plumbcl_helper)
