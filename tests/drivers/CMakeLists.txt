find_library(SPOKE_OPENCL_LOADER OpenCL REQUIRED)
find_library(SPOKE_LEVEL_ZERO_LOADER ze_loader REQUIRED)

function(spoke_add_test_driver name)
  add_library(${name} MODULE EXCLUDE_FROM_ALL ${ARGN})
  target_include_directories(${name} SYSTEM PRIVATE "${SPOKE_OPENCL_HEADERS}" "${SPOKE_LEVEL_ZERO_HEADERS}")
  target_compile_options(${name} PRIVATE -O0)
  # The loaders export the same names.
  target_link_options(${name} PRIVATE LINKER:-Bsymbolic)
  set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
  add_dependencies(tests ${name})
endfunction()

spoke_add_test_driver(test_icd icd.cpp)
spoke_add_test_driver(level_zero_test_driver level_zero_commands.cpp level_zero_device.cpp level_zero_unused.cpp)
target_link_libraries(level_zero_test_driver PRIVATE "${SPOKE_OPENCL_LOADER}")

spoke_add_test_program(icd_test icd_test.cpp)
spoke_enable_kernels(icd_test)
target_link_libraries(icd_test PRIVATE spoke_device_test_main spoke_test_workspace)
add_dependencies(icd_test test_icd spoke_cli if-device-exists)
add_test(NAME icd_test COMMAND icd_test)
set_tests_properties(icd_test PROPERTIES
  ENVIRONMENT "${SPOKE_TEST_CACHE};SPOKE_DEVICE=cpu;OCL_ICD_VENDORS=$<TARGET_FILE:test_icd>")

spoke_add_device_test(lowering_test lowering_test.cpp)
spoke_add_device_test(interop_test interop_test.cpp native_kernel_test.cpp)
target_link_libraries(interop_test PRIVATE "${SPOKE_OPENCL_LOADER}" "${SPOKE_LEVEL_ZERO_LOADER}")

spoke_add_unit_test(modules_test modules_test.cpp)
target_link_libraries(modules_test PRIVATE spoke_formats)
set_tests_properties(modules_test PROPERTIES FIXTURES_CLEANUP spirv_modules SKIP_REGULAR_EXPRESSION "SKIPPED" LABELS spirv)

if(TARGET spoke_cuda_libraries)
  spoke_add_test_program(cuda_interop_test cuda_interop_test.cpp)
  spoke_enable_kernels(cuda_interop_test)
  target_link_libraries(cuda_interop_test PRIVATE spoke_device_test_main spoke_cuda_libraries)
  spoke_test_on(cuda cuda_interop_test)
endif()
