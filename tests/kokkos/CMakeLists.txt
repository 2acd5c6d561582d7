spoke_add_test_program(kokkos_test
  main.cpp views_test.cpp patterns_test.cpp members_test.cpp teams_test.cpp containers_test.cpp algorithms_test.cpp
  mdspan_test.cpp numbers_test.cpp std_algorithms_test.cpp structures_test.cpp)
spoke_enable_kernels(kokkos_test)
set_target_properties(kokkos_test PROPERTIES CXX_STANDARD 17)
target_link_libraries(kokkos_test PRIVATE Kokkos::kokkos GTest::gmock)
target_compile_options(kokkos_test PRIVATE -fopenmp)
target_link_options(kokkos_test PRIVATE -fopenmp)
spoke_test_on_each_device(kokkos_test)

# Without a GPU, only the checking device has threads of a few lanes that diverge. It also looks for races.
add_test(NAME kokkos_test.check COMMAND kokkos_test --gtest_filter=teams/0.*:std_algorithms/0.*:structures/0.*:numbers/0.*)
set_tests_properties(kokkos_test.check PROPERTIES ENVIRONMENT "${SPOKE_TEST_CACHE};SPOKE_DEVICE=check")

# What ends a program, or happens only at its start, is tested from outside.
spoke_add_test_program(kokkos_subject subject.cpp)
spoke_enable_kernels(kokkos_subject)
target_link_libraries(kokkos_subject PRIVATE Kokkos::kokkos)
target_compile_definitions(kokkos_subject PRIVATE KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK)

spoke_add_unit_test(kokkos_program_test program_test.cpp)
add_dependencies(kokkos_program_test kokkos_subject spoke++)
target_compile_definitions(kokkos_program_test PRIVATE
  KOKKOS_SUBJECT="$<TARGET_FILE:kokkos_subject>" SPOKE_PREFIX="${PROJECT_BINARY_DIR}"
  SPOKE_CLANG="${CMAKE_CXX_COMPILER}")
