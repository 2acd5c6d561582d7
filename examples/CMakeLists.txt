# Each example checks its own result, and runs with the tests on every device.
function(spoke_add_example path)
  cmake_path(GET path FILENAME name)
  add_executable(${name} EXCLUDE_FROM_ALL ${path}.cpp)
  spoke_enable_kernels(${name})
  set_target_properties(${name} PROPERTIES CXX_STANDARD 17)
  spoke_test_on_each_device(${name} ${ARGN})
endfunction()

spoke_add_example(squares)
spoke_add_example(transpose)

spoke_add_example(tutorial/first_kernel)
spoke_add_example(tutorial/count_cells atomic)
spoke_add_example(tutorial/layout arrays)
target_compile_options(count_cells PRIVATE -g1)
target_compile_options(layout PRIVATE -g1)

spoke_add_example(heat heat-test.png 100 200)
find_path(STB_INCLUDE_DIR stb_image_write.h PATH_SUFFIXES stb REQUIRED)
target_include_directories(heat SYSTEM PRIVATE "${STB_INCLUDE_DIR}")

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI COMPONENTS CXX)
if(MPI_FOUND)
  add_executable(halo_exchange EXCLUDE_FROM_ALL halo_exchange.cpp)
  spoke_enable_kernels(halo_exchange)
  target_link_libraries(halo_exchange PRIVATE MPI::MPI_CXX)
  add_dependencies(tests halo_exchange)
  add_test(NAME halo_exchange
    COMMAND "${PROJECT_SOURCE_DIR}/tests/install/same_on_any_ranks.sh" "${MPIEXEC_EXECUTABLE}" $<TARGET_FILE:halo_exchange> 37 20)
  set_tests_properties(halo_exchange PROPERTIES ENVIRONMENT "${SPOKE_TEST_CACHE}")
endif()

spoke_add_example(kokkos_poisson)
target_link_libraries(kokkos_poisson PRIVATE Kokkos::kokkos)

if(TARGET spoke_cuda_libraries)
  add_executable(cublas EXCLUDE_FROM_ALL cublas.cpp)
  spoke_enable_kernels(cublas)
  target_link_libraries(cublas PRIVATE spoke_cuda_libraries)
  set_target_properties(cublas PROPERTIES CXX_STANDARD 17)
  spoke_test_on(cuda cublas)
endif()
