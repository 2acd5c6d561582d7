# The Kokkos workloads as a project of their own, which builds against any installed Kokkos. The driver uses it
# for the peer, and to time compiling.
cmake_minimum_required(VERSION 3.25)
project(KokkosWorkloads LANGUAGES CXX)

find_package(Kokkos 4 REQUIRED)

add_library(harness STATIC ../harness.cpp)
target_compile_features(harness PRIVATE cxx_std_17)
add_executable(workloads patterns.cpp simulations.cpp)
target_link_libraries(workloads PRIVATE harness Kokkos::kokkos)
