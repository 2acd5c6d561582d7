cmake_minimum_required(VERSION 3.18)
project(UsesSpoke CXX)

if(SPOKE_REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(Spoke GIT_REPOSITORY "${SPOKE_REPOSITORY}" GIT_TAG main)
  FetchContent_MakeAvailable(Spoke)
else()
  find_package(Spoke 0.1 REQUIRED)
  find_package(Kokkos 4 REQUIRED)
endif()

# The project's own compiler builds this.
add_library(plain STATIC plain.cpp)

add_executable(sycl_program sycl_program.cpp external.cpp)
target_link_libraries(sycl_program plain)
add_sycl_to_target(TARGET sycl_program SOURCES sycl_program.cpp)

add_executable(kokkos_program kokkos_program.cpp)
target_link_libraries(kokkos_program PRIVATE Kokkos::kokkos)
