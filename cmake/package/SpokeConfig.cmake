# find_package(Spoke): the target Spoke::sycl, and add_sycl_to_target.

get_filename_component(Spoke_PREFIX "${CMAKE_CURRENT_LIST_DIR}/../../.." REALPATH)
set(Spoke_COMPILER "${Spoke_PREFIX}/bin/spoke++")
include("${CMAKE_CURRENT_LIST_DIR}/add_sycl_to_target.cmake")

if(NOT TARGET Spoke::sycl)
  add_library(Spoke::sycl SHARED IMPORTED)
  set_target_properties(Spoke::sycl PROPERTIES
    IMPORTED_LOCATION "${Spoke_PREFIX}/lib/libspoke.so"
    INTERFACE_COMPILE_DEFINITIONS __SYCL_SINGLE_SOURCE__=1
    INTERFACE_COMPILE_FEATURES cxx_std_17
    INTERFACE_INCLUDE_DIRECTORIES "${Spoke_PREFIX}/lib/spoke/include")
endif()

# The project keeps its own compiler for all but the files of targets that use Spoke.
get_property(spoke_launcher GLOBAL PROPERTY RULE_LAUNCH_COMPILE)
if(NOT CMAKE_CXX_COMPILER MATCHES "spoke\\+\\+$" AND NOT spoke_launcher MATCHES "switch-compiler")
  set_property(GLOBAL PROPERTY RULE_LAUNCH_COMPILE
    "\"${Spoke_PREFIX}/lib/spoke/switch-compiler\" \"${CMAKE_CXX_COMPILER}\" \"${Spoke_COMPILER}\" ${spoke_launcher}")
endif()
unset(spoke_launcher)
