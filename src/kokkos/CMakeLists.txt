target_sources(spoke_runtime PRIVATE
  copy.cpp
  host_threads.cpp
  initialize.cpp
  instance.cpp
  memory.cpp
  plans.cpp
  radix_sort.cpp
  settings.cpp
)

# find_package(Kokkos) finds these, in the build tree as in an installation.
foreach(file IN ITEMS KokkosConfig.cmake KokkosConfigVersion.cmake)
  configure_file("${PROJECT_SOURCE_DIR}/cmake/${file}" "${SPOKE_LIB_DIR}/cmake/Kokkos/${file}" COPYONLY)
endforeach()
