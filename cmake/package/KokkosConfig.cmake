# find_package(Kokkos), answered by Spoke's implementation of the programming model.

include(CMakeFindDependencyMacro)
find_dependency(Spoke CONFIG PATHS "${CMAKE_CURRENT_LIST_DIR}/../Spoke" NO_DEFAULT_PATH)

get_filename_component(Kokkos_INCLUDE_DIRS "${CMAKE_CURRENT_LIST_DIR}/../../spoke/include/kokkos" ABSOLUTE)

# Programs for Kokkos 5 count on its asking for C++20. This layer needs only 17, so a target's own choice stands.
if(Kokkos_FIND_VERSION AND Kokkos_FIND_VERSION VERSION_LESS 5)
  set(Kokkos_CXX_STANDARD 17)
else()
  set(Kokkos_CXX_STANDARD 20)
endif()

if(NOT TARGET Kokkos::kokkos)
  add_library(Kokkos::kokkos INTERFACE IMPORTED)
  set_target_properties(Kokkos::kokkos PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${Kokkos_INCLUDE_DIRS}"
    INTERFACE_COMPILE_FEATURES "cxx_std_$<IF:$<BOOL:$<TARGET_PROPERTY:CXX_STANDARD>>,17,${Kokkos_CXX_STANDARD}>"
    INTERFACE_COMPILE_DEFINITIONS "$<$<CONFIG:Debug>:KOKKOS_ENABLE_DEBUG>"
    INTERFACE_LINK_LIBRARIES Spoke::sycl)
  foreach(part IN ITEMS core containers algorithms simd)
    add_library(Kokkos::kokkos${part} INTERFACE IMPORTED)
    set_target_properties(Kokkos::kokkos${part} PROPERTIES INTERFACE_LINK_LIBRARIES Kokkos::kokkos)
  endforeach()
endif()

set(Kokkos_DEVICES SYCL THREADS SERIAL)
set(Kokkos_OPTIONS DEPRECATED_CODE_4 DEPRECATED_CODE_5 COMPLEX_ALIGN)
set(Kokkos_TPLS LIBDL)
set(Kokkos_ARCH "")
set(Kokkos_CXX_COMPILER "${CMAKE_CXX_COMPILER}")
set(Kokkos_CXX_COMPILER_ID Clang)
foreach(feature IN LISTS Kokkos_DEVICES Kokkos_OPTIONS Kokkos_TPLS)
  set(Kokkos_ENABLE_${feature} ON)
endforeach()

# kokkos_check([DEVICES ...] [OPTIONS ...] [TPLS ...] [ARCH ...] [RETURN_VALUE variable])
# Stops unless every feature named is present, or with RETURN_VALUE says whether they are.
function(kokkos_check)
  cmake_parse_arguments(wanted "" RETURN_VALUE "DEVICES;OPTIONS;TPLS;ARCH" ${ARGN})
  string(TOUPPER "${wanted_DEVICES};${wanted_OPTIONS};${wanted_TPLS};${wanted_ARCH}" missing)
  list(REMOVE_ITEM missing "" ${Kokkos_DEVICES} ${Kokkos_OPTIONS} ${Kokkos_TPLS})
  if(wanted_RETURN_VALUE AND missing)
    set(${wanted_RETURN_VALUE} FALSE PARENT_SCOPE)
  elseif(wanted_RETURN_VALUE)
    set(${wanted_RETURN_VALUE} TRUE PARENT_SCOPE)
  elseif(missing)
    message(FATAL_ERROR "Spoke's Kokkos lacks ${missing}. Its devices are ${Kokkos_DEVICES}; SYCL runs on any.")
  endif()
endfunction()
