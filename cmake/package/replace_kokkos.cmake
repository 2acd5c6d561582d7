# For a project that has its own copy of Kokkos. Configure it with -DCMAKE_PROJECT_INCLUDE=THIS_FILE, and it gets
# Spoke's in place of the one that it adds with add_subdirectory or FetchContent.
include_guard(GLOBAL)

set(Kokkos_DIR "${CMAKE_CURRENT_LIST_DIR}/../Kokkos" CACHE PATH "Spoke's Kokkos" FORCE)
# An empty folder, so that nothing is downloaded.
set(FETCHCONTENT_SOURCE_DIR_KOKKOS "${CMAKE_BINARY_DIR}/spoke/kokkos" CACHE PATH "" FORCE)
file(MAKE_DIRECTORY "${FETCHCONTENT_SOURCE_DIR_KOKKOS}")
file(TOUCH "${FETCHCONTENT_SOURCE_DIR_KOKKOS}/CMakeLists.txt")

# A project may name the folders of its copy's headers itself, and those would win over Spoke's, which are system
# folders. So these come first, and lead to Spoke's.
function(spoke_shadow_kokkos_headers)
  set(headers "${Kokkos_DIR}/../../spoke/include/kokkos")
  file(GLOB_RECURSE names RELATIVE "${headers}" "${headers}/*Kokkos*")
  foreach(name IN LISTS names)
    file(CONFIGURE OUTPUT "${CMAKE_BINARY_DIR}/spoke/include/${name}" CONTENT "#include <kokkos/${name}>\n")
  endforeach()
  include_directories(BEFORE "${CMAKE_BINARY_DIR}/spoke/include")
endfunction()
spoke_shadow_kokkos_headers()

# CMake keeps the command that this replaces under the name _add_subdirectory.
macro(add_subdirectory spoke_folder)
  get_filename_component(spoke_path "${spoke_folder}" ABSOLUTE)
  string(TOLOWER "${spoke_path}" spoke_lower_path)
  # A submodule that has not been fetched is empty.
  if(EXISTS "${spoke_path}/core/src/Kokkos_Core.hpp" OR spoke_path STREQUAL FETCHCONTENT_SOURCE_DIR_KOKKOS OR
     (spoke_lower_path MATCHES "/kokkos$" AND NOT EXISTS "${spoke_path}/CMakeLists.txt"))
    message(STATUS "Using Spoke's Kokkos in place of ${spoke_path}")
    find_package(Kokkos CONFIG REQUIRED GLOBAL)
    foreach(spoke_part IN ITEMS kokkos kokkoscore kokkoscontainers kokkosalgorithms kokkossimd)
      if(NOT TARGET ${spoke_part})
        add_library(${spoke_part} ALIAS Kokkos::${spoke_part})
      endif()
    endforeach()
  else()
    _add_subdirectory("${spoke_folder}" ${ARGN})
  endif()
endmacro()
