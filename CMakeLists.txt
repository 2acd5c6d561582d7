cmake_minimum_required(VERSION 3.25)
project(Spoke VERSION 0.1.0 LANGUAGES C CXX)

option(SPOKE_WERROR "Treat compiler warnings as errors" OFF)
option(SPOKE_BUILD_TESTS "Configure the tests, examples and benchmarks" ${PROJECT_IS_TOP_LEVEL})

include(cmake/toolchain.cmake)
include(cmake/programs.cmake)

add_subdirectory(src/format)
add_subdirectory(src/plugin)
add_subdirectory(src/driver)
add_subdirectory(src/codegen)
add_subdirectory(src/runtime)
add_subdirectory(src/backends)
add_subdirectory(src/sycl)
add_subdirectory(src/tools)
add_subdirectory(src/cli)

if(SPOKE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(examples EXCLUDE_FROM_ALL)
  add_subdirectory(tests)
endif()
