# The Kokkos workloads as a project of their own, which builds against any installed Kokkos. bench/run uses it
# for the peer: see --kokkos there.
cmake_minimum_required(VERSION 3.25)
project(KokkosWorkloads LANGUAGES CXX)

find_package(Kokkos 4 REQUIRED)

add_executable(bench-kokkos ../harness.cpp patterns.cpp simulations.cpp)
target_link_libraries(bench-kokkos PRIVATE Kokkos::kokkos)
