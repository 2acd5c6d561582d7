find_package(GTest REQUIRED)

# Tests never touch the user's kernel cache.
set(SPOKE_TEST_CACHE "SPOKE_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache" CACHE INTERNAL "")

# `cmake --build build --target tests` builds every test program.
add_custom_target(tests)

function(spoke_add_test_program name)
  add_executable(${name} EXCLUDE_FROM_ALL ${ARGN})
  target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}/tests")
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
  # Kernels are optimised when they run whatever this says, and the host code of a test is not worth the wait.
  target_compile_options(${name} PRIVATE -O0)
  add_dependencies(tests ${name})
endfunction()

# A GoogleTest program that needs no device.
function(spoke_add_unit_test name)
  spoke_add_test_program(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE spoke_internal spoke_test_workspace GTest::gmock_main)
  target_precompile_headers(${name} REUSE_FROM unit_test_headers)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${SPOKE_TEST_CACHE}")
endfunction()

# The `opencl` and `level_zero` tests use the OpenCL driver that OCL_ICD_VENDORS chooses, Level Zero through a
# test driver. Both have the label `spirv`, and modules_test then validates what they compiled.
set(SPOKE_LEVEL_ZERO_TEST_DRIVER "ZE_ENABLE_ALT_DRIVERS=$<TARGET_FILE:level_zero_test_driver>"
    ZE_ENABLE_VALIDATION_LAYER=1 ZE_ENABLE_PARAMETER_VALIDATION=1 CACHE INTERNAL "")

# Runs a program that checks itself, with these arguments, on a device. If that is absent, the test is reported
# as skipped.
function(spoke_test_on device program)
  add_dependencies(tests ${program})
  set(test ${program}.${device})
  add_test(NAME ${test} COMMAND if-device-exists $<TARGET_FILE:${program}> ${ARGN})
  set_tests_properties(${test} PROPERTIES
    ENVIRONMENT "${SPOKE_TEST_CACHE};SPOKE_DEVICE=${device}" SKIP_RETURN_CODE 77 LABELS ${device})
  if(device MATCHES "opencl|level_zero")
    set_tests_properties(${test} PROPERTIES LABELS "${device};spirv" FIXTURES_REQUIRED spirv_modules TIMEOUT 3600)
  endif()
  if(device STREQUAL "level_zero")
    set_property(TEST ${test} APPEND PROPERTY ENVIRONMENT ${SPOKE_LEVEL_ZERO_TEST_DRIVER})
  endif()
endfunction()

function(spoke_test_on_each_device program)
  set_property(GLOBAL APPEND PROPERTY SPOKE_DEVICE_TESTS ${program})
  foreach(device IN ITEMS cpu cuda opencl level_zero)
    spoke_test_on(${device} ${program} ${ARGN})
  endforeach()
endfunction()

# A GoogleTest program with kernels, run on each device.
function(spoke_add_device_test name)
  spoke_add_test_program(${name} ${ARGN})
  spoke_enable_kernels(${name})
  target_link_libraries(${name} PRIVATE spoke_device_test_main spoke_test_workspace)
  target_precompile_headers(${name} REUSE_FROM device_test_headers)
  spoke_test_on_each_device(${name})
endfunction()

# CUDA's runtime library and cuBLAS, if a toolkit is installed, for the tests of interoperability.
foreach(library IN ITEMS cudart cublas)
  find_library(SPOKE_${library} ${library} HINTS ENV CUDA_HOME PATHS /usr/local/cuda PATH_SUFFIXES lib64 lib)
endforeach()
find_path(SPOKE_CUDA_HEADERS cublas_v2.h HINTS ENV CUDA_HOME PATHS /usr/local/cuda PATH_SUFFIXES include)
if(SPOKE_cudart AND SPOKE_cublas AND SPOKE_CUDA_HEADERS)
  add_library(spoke_cuda_libraries INTERFACE)
  target_include_directories(spoke_cuda_libraries SYSTEM INTERFACE "${SPOKE_CUDA_HEADERS}")
  target_link_libraries(spoke_cuda_libraries INTERFACE "${SPOKE_cudart}" "${SPOKE_cublas}")
endif()

add_subdirectory(support)
add_subdirectory(cli)
add_subdirectory(runtime)
add_subdirectory(sycl)
add_subdirectory(kernels)
add_subdirectory(kokkos)
add_subdirectory(compiler)
add_subdirectory(codegen)
add_subdirectory(tools)
add_subdirectory(cuda)
add_subdirectory(load)
add_subdirectory(random)
add_subdirectory(check)
add_subdirectory(graphs)
add_subdirectory(install)
# Debian has no Level Zero for Arm.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
  add_library(level_zero_test_driver MODULE IMPORTED GLOBAL)
  set_target_properties(level_zero_test_driver PROPERTIES IMPORTED_LOCATION absent)
else()
  add_subdirectory(drivers)
endif()
add_subdirectory(passes)
add_subdirectory(layers)

find_package(Python3 3.11 REQUIRED)
add_test(NAME bench_driver COMMAND Python3::Interpreter -B -m unittest discover -s "${CMAKE_CURRENT_SOURCE_DIR}/bench")
set_tests_properties(bench_driver PROPERTIES ENVIRONMENT "PYTHONPATH=${PROJECT_SOURCE_DIR}/bench")
