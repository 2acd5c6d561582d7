# How the tests, the examples and projects that use FetchContent are built: with the flags that spoke++ gives Clang.

set(SPOKE_PLUGIN "${SPOKE_PRIVATE_DIR}/spoke-plugin.so")
if(CMAKE_CROSSCOMPILING)
  set(SPOKE_NATIVE_BUILD "" CACHE PATH "A build of Spoke for this machine, whose plugin Clang can load")
  set(SPOKE_PLUGIN "${SPOKE_NATIVE_BUILD}/lib/spoke/spoke-plugin.so")
endif()

add_library(spoke_sycl INTERFACE)
add_library(Spoke::sycl ALIAS spoke_sycl)
target_include_directories(spoke_sycl INTERFACE "${PROJECT_SOURCE_DIR}/include")
target_compile_options(spoke_sycl INTERFACE "-fplugin=${SPOKE_PLUGIN}" "-fpass-plugin=${SPOKE_PLUGIN}")
target_compile_definitions(spoke_sycl INTERFACE __SYCL_SINGLE_SOURCE__=1)
target_compile_features(spoke_sycl INTERFACE cxx_std_17)
target_link_libraries(spoke_sycl INTERFACE spoke)
add_dependencies(spoke_sycl spoke-plugin spoke-codegen)
include(cmake/package/add_sycl_to_target.cmake)

add_library(spoke_kokkos INTERFACE)
add_library(Kokkos::kokkos ALIAS spoke_kokkos)
target_include_directories(spoke_kokkos INTERFACE "${PROJECT_SOURCE_DIR}/include/kokkos")
target_link_libraries(spoke_kokkos INTERFACE spoke_sycl)

# Lets `target` hold kernels. Its objects are rebuilt when the plugin changes.
function(spoke_enable_kernels target)
  target_link_libraries(${target} PRIVATE Spoke::sycl)
  get_target_property(sources ${target} SOURCES)
  set_property(SOURCE ${sources} APPEND PROPERTY OBJECT_DEPENDS "${SPOKE_PLUGIN}")
endfunction()
