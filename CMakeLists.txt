cmake_minimum_required(VERSION 3.25)
project(Spoke VERSION 0.2.0 LANGUAGES C CXX
  DESCRIPTION "SYCL 2020 and the Kokkos programming model, compiled once for any device")

option(SPOKE_WERROR "Treat compiler warnings as errors" OFF)
option(SPOKE_BUILD_TESTS "Configure the tests, examples and benchmarks" ${PROJECT_IS_TOP_LEVEL})

include(cmake/toolchain.cmake)
include(cmake/precompiled.cmake)
include(cmake/layers.cmake)
include(cmake/programs.cmake)

add_subdirectory(src)
include(cmake/install.cmake)

if(SPOKE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples)
  add_subdirectory(bench)
endif()
