# add_sycl_to_target(TARGET name [SOURCES file...])
# The customary way to give a target SYCL. Any of its files may hold kernels, so SOURCES is not needed.
function(add_sycl_to_target)
  cmake_parse_arguments(given "" TARGET SOURCES ${ARGN})
  if(NOT TARGET "${given_TARGET}")
    message(FATAL_ERROR "add_sycl_to_target(TARGET name) needs an existing target, not '${given_TARGET}'.")
  endif()
  # Unlike target_link_libraries, these suit a project whichever of its two signatures that uses.
  set_property(TARGET ${given_TARGET} APPEND PROPERTY LINK_LIBRARIES Spoke::sycl)
  set_property(TARGET ${given_TARGET} APPEND PROPERTY INTERFACE_LINK_LIBRARIES Spoke::sycl)
endfunction()
