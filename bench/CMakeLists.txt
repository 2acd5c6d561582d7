# Spoke's side of the benchmark. The driver builds the target `bench`, and the peers' sides itself.

add_executable(bench-spoke EXCLUDE_FROM_ALL harness.cpp
  sycl/memory.cpp sycl/arithmetic.cpp sycl/irregular.cpp sycl/collective.cpp sycl/graphs.cpp sycl/matrices.cpp
  sycl/machine.cpp)
add_executable(kokkos-bench-spoke EXCLUDE_FROM_ALL harness.cpp kokkos/patterns.cpp kokkos/simulations.cpp)
target_link_libraries(kokkos-bench-spoke PRIVATE Kokkos::kokkos)
add_executable(one-kernel-spoke EXCLUDE_FROM_ALL one_kernel.cpp)
add_executable(profiler-cost EXCLUDE_FROM_ALL profiler_cost.cpp)
add_executable(stopwatch EXCLUDE_FROM_ALL stopwatch.cpp)

foreach(program IN ITEMS bench-spoke kokkos-bench-spoke one-kernel-spoke profiler-cost)
  spoke_enable_kernels(${program})
  target_compile_options(${program} PRIVATE -O3)
  set_target_properties(${program} PROPERTIES CXX_STANDARD 17)
endforeach()

add_custom_target(bench DEPENDS bench-spoke one-kernel-spoke stopwatch spoke++)
add_custom_target(kokkos-bench DEPENDS kokkos-bench-spoke spoke++)

spoke_test_on_each_device(bench-spoke --small)
spoke_test_on_each_device(kokkos-bench-spoke --small)
