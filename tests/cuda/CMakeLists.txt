# It has the driver's name, so the runtime finds it already loaded in the program that links it.
add_library(fake_cuda SHARED EXCLUDE_FROM_ALL fake_driver.cpp)
target_include_directories(fake_cuda PRIVATE "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(fake_cuda PRIVATE spoke_internal)
target_compile_options(fake_cuda PRIVATE -O0)
set_target_properties(fake_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1)

# The fake driver has two GPUs.
foreach(rank RANGE 2)
  math(EXPR gpu "${rank} % 2")
  add_test(NAME rank_${rank}_takes_gpu_${gpu} COMMAND spoke_cli devices)
  set_tests_properties(rank_${rank}_takes_gpu_${gpu} PROPERTIES PASS_REGULAR_EXPRESSION "Programs run on cuda:${gpu}"
    ENVIRONMENT "SPOKE_DEVICE=;MPI_LOCALRANKID=${rank};LD_LIBRARY_PATH=$<TARGET_FILE_DIR:fake_cuda>")
endforeach()
add_test(NAME gpu_means_any_gpu COMMAND spoke_cli devices)
set_tests_properties(gpu_means_any_gpu PROPERTIES PASS_REGULAR_EXPRESSION "Programs run on cuda:1"
  ENVIRONMENT "SPOKE_DEVICE=GPU;MPI_LOCALRANKID=1;LD_LIBRARY_PATH=$<TARGET_FILE_DIR:fake_cuda>")

spoke_add_test_program(cuda_backend_test backend_test.cpp overlap_test.cpp)
spoke_enable_kernels(cuda_backend_test)
target_link_libraries(cuda_backend_test PRIVATE fake_cuda spoke_device_test_main)
target_compile_options(cuda_backend_test PRIVATE -O0)
add_test(NAME cuda_backend_test COMMAND cuda_backend_test)
set_tests_properties(cuda_backend_test PROPERTIES ENVIRONMENT "${SPOKE_TEST_CACHE};SPOKE_DEVICE=cuda")

spoke_add_test_program(cuda_rank_test rank_test.cpp)
target_link_libraries(cuda_rank_test PRIVATE Spoke::sycl spoke_internal fake_cuda GTest::gmock_main)
add_test(NAME cuda_rank_test COMMAND cuda_rank_test)
set_tests_properties(cuda_rank_test PROPERTIES ENVIRONMENT "${SPOKE_TEST_CACHE};SPOKE_DEVICE=cuda;MPI_LOCALRANKID=1")

spoke_add_unit_test(cuda_next_run_test next_run_test.cpp)
foreach(subject IN ITEMS two_kernels first_group late_kernel)
  spoke_add_test_program(${subject} ${subject}.cpp)
  spoke_enable_kernels(${subject})
  target_link_libraries(${subject} PRIVATE fake_cuda spoke_internal)
  add_dependencies(cuda_next_run_test ${subject})
endforeach()

spoke_add_test_program(cuda_started_first started_first.cpp)
spoke_enable_kernels(cuda_started_first)
add_dependencies(cuda_started_first fake_cuda)
spoke_test_on(cuda cuda_started_first)
add_test(NAME cuda_started_first.fake COMMAND cuda_started_first)
set_tests_properties(cuda_started_first.fake PROPERTIES
  ENVIRONMENT "${SPOKE_TEST_CACHE};SPOKE_DEVICE=cuda;LD_LIBRARY_PATH=$<TARGET_FILE_DIR:fake_cuda>")
