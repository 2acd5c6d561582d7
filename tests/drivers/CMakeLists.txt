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

spoke_add_test_program(build_every_kernel build_every_kernel.cpp)
target_link_libraries(build_every_kernel PRIVATE spoke_runtime spoke_cli_common spoke.driver.targets)

# Tests with the label `intel` use Intel's GPU driver, if it is installed.
function(spoke_test_as_intel_gpu gpu name variables)
  add_test(NAME intel.${gpu}.${name} COMMAND "${PROJECT_SOURCE_DIR}/tests/drivers/as_intel_gpu.sh" ${gpu} ${ARGN})
  set_tests_properties(intel.${gpu}.${name} PROPERTIES
    ENVIRONMENT "${SPOKE_TEST_CACHE};${variables}" SKIP_RETURN_CODE 77 LABELS "intel;spirv")
endfunction()

foreach(program IN ITEMS intel_test needs_double)
  spoke_add_test_program(${program} ${program}.cpp)
  spoke_enable_kernels(${program})
endforeach()
target_link_libraries(intel_test PRIVATE spoke_device_test_main)

foreach(gpu IN ITEMS tgllp dg2 pvc)
  spoke_test_as_intel_gpu(${gpu} level_zero SPOKE_DEVICE=level_zero $<TARGET_FILE:intel_test>)
  # There OpenCL waits for ever for the hardware.
  if(NOT gpu STREQUAL "pvc")
    spoke_test_as_intel_gpu(${gpu} opencl SPOKE_DEVICE=opencl $<TARGET_FILE:intel_test>)
  endif()
  spoke_test_as_intel_gpu(${gpu} default "SPOKE_DEVICE=;ZE_ENABLE_ALT_DRIVERS=libze_intel_gpu.so.1;CUDA_VISIBLE_DEVICES="
    $<TARGET_FILE:needs_double>)
endforeach()
set_tests_properties(intel.tgllp.default intel.dg2.default PROPERTIES
  PASS_REGULAR_EXPRESSION "needs aspect::fp64, which level_zero:0 .* lacks.*no GPU")
set_tests_properties(intel.pvc.default PROPERTIES PASS_REGULAR_EXPRESSION "^a GPU")

function(spoke_build_device_tests_for_intel)
  get_property(programs GLOBAL PROPERTY SPOKE_DEVICE_TESTS)
  # These have no kernels of their own.
  list(REMOVE_ITEM programs fault_test random_kernels tools_test)
  foreach(gpu IN ITEMS tgllp dg2 pvc)
    foreach(program IN LISTS programs ITEMS cpu_target_test fault_subject tools_subject)
      spoke_test_as_intel_gpu(${gpu} ${program} SPOKE_DEVICE=level_zero
        $<TARGET_FILE:build_every_kernel> $<TARGET_FILE:${program}>)
    endforeach()
  endforeach()
endfunction()
cmake_language(DEFER DIRECTORY "${PROJECT_SOURCE_DIR}" CALL spoke_build_device_tests_for_intel)
