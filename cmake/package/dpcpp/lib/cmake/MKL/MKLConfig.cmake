# find_package(MKL): the targets of oneMKL's SYCL interface, for the user's own oneMath.

find_package(oneMath QUIET)
if(NOT oneMath_FOUND)
  set(MKL_FOUND FALSE)
  set(MKL_NOT_FOUND_MESSAGE "Spoke passes oneMKL's names on to oneMath. Build oneMath, and add its prefix to CMAKE_PREFIX_PATH.")
  return()
endif()

foreach(name IN ITEMS MKL_DPCPP MKL_SYCL MKL_SYCL::BLAS MKL_SYCL::DFT MKL_SYCL::LAPACK MKL_SYCL::RNG MKL_SYCL::SPARSE)
  if(NOT TARGET MKL::${name})
    add_library(MKL::${name} INTERFACE IMPORTED)
    set_target_properties(MKL::${name} PROPERTIES INTERFACE_LINK_LIBRARIES ONEMATH::onemath)
  endif()
endforeach()
