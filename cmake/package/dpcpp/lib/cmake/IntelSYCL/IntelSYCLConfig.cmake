# find_package(IntelSYCL): the names of Intel's package, for Spoke.

find_package(Spoke REQUIRED NO_DEFAULT_PATH PATHS "${CMAKE_CURRENT_LIST_DIR}/../../../../../cmake/Spoke")

set(SYCL_COMPILER "${Spoke_COMPILER}")
set(SYCL_FLAGS -fsycl)
set(SYCL_IMPLEMENTATION_ID "${CMAKE_CXX_COMPILER_ID}")
set(SYCL_INCLUDE_DIR "${Spoke_PREFIX}/lib/spoke/include")
set(SYCL_LANGUAGE_VERSION 202012)
set(SYCL_LIBRARY "${Spoke_PREFIX}/lib/libspoke.so")
set(SYCL_LIBRARY_DIR "${Spoke_PREFIX}/lib/spoke/dpcpp/lib")

if(NOT TARGET IntelSYCL::SYCL_CXX)
  add_library(IntelSYCL::SYCL_CXX INTERFACE IMPORTED)
  set_target_properties(IntelSYCL::SYCL_CXX PROPERTIES
    INTERFACE_COMPILE_OPTIONS $<$<COMPILE_LANGUAGE:CXX>:-fsycl>
    INTERFACE_LINK_LIBRARIES Spoke::sycl)
endif()
