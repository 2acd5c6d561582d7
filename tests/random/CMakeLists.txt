# The generator is in src/selftest/random.
spoke_test_on_each_device(random_kernels --count 300)

function(spoke_test_random name device)
  add_test(NAME random_kernels.${name} COMMAND if-device-exists $<TARGET_FILE:random_kernels> ${ARGN})
  set_tests_properties(random_kernels.${name} PROPERTIES
    ENVIRONMENT "${SPOKE_TEST_CACHE};SPOKE_DEVICE=${device}" SKIP_RETURN_CODE 77 LABELS ${device})
endfunction()

foreach(device IN ITEMS cpu cuda)
  spoke_test_random(same_bits.${device} ${device} --same-bits --count 60)
  # Kernels that once failed, as `random_kernels --first SEED --save FILE` wrote them. Those for CUDA meet faults
  # of ptxas.
  file(GLOB cases CONFIGURE_DEPENDS "regressions/${device}_*.zst")
  foreach(case IN LISTS cases)
    cmake_path(GET case STEM name)
    spoke_test_random(${name} ${device} --replay "${case}")
  endforeach()
endforeach()

# The kernels are correct by construction, so anything that the checking device finds in them is its own fault.
add_test(NAME random_kernels.check COMMAND random_kernels --count 60)
set_tests_properties(random_kernels.check PROPERTIES
  ENVIRONMENT "${SPOKE_TEST_CACHE};SPOKE_DEVICE=check" FAIL_REGULAR_EXPRESSION "spoke check:")
