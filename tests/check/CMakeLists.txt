spoke_add_unit_test(check_test check_test.cpp)
target_compile_definitions(check_test PRIVATE SPOKE_TEST_SOURCES="${CMAKE_CURRENT_SOURCE_DIR}")
add_dependencies(check_test spoke_cli)

foreach(program IN ITEMS sycl_mistakes kokkos_mistakes)
  spoke_add_test_program(${program} ${program}.cpp)
  spoke_enable_kernels(${program})
  target_compile_options(${program} PRIVATE -g1)
  add_dependencies(check_test ${program})
endforeach()
target_link_libraries(kokkos_mistakes PRIVATE Kokkos::kokkos)

spoke_add_device_test(synchronisation_test synchronisation_test.cpp)

# A correct program passes only if the checking device finds nothing in it.
function(spoke_test_checked program)
  add_test(NAME ${program}.check COMMAND ${program} ${ARGN})
  set_tests_properties(${program}.check PROPERTIES ENVIRONMENT "${SPOKE_TEST_CACHE};SPOKE_DEVICE=check")
endfunction()

spoke_test_checked(synchronisation_test)
spoke_test_checked(bench-spoke --small)
spoke_test_checked(kokkos-bench-spoke --small)
spoke_test_checked(kernels_test)
spoke_test_checked(matrix_test)
spoke_test_checked(squares)
spoke_test_checked(transpose)
spoke_test_checked(kokkos_poisson)
spoke_test_checked(heat heat-checked.png 100 200)
