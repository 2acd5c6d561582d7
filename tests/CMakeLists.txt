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

# Runs a program that checks itself, with these arguments, once on each device. A device that is absent is
# reported as skipped.
function(spoke_test_on_each_device program)
  add_dependencies(tests ${program})
  set_property(GLOBAL APPEND PROPERTY SPOKE_DEVICE_TESTS ${program})
  foreach(device IN ITEMS cpu cuda)
    add_test(NAME ${program}.${device} COMMAND if-device-exists $<TARGET_FILE:${program}> ${ARGN})
    set_tests_properties(${program}.${device} PROPERTIES
      ENVIRONMENT "${SPOKE_TEST_CACHE};SPOKE_DEVICE=${device}" SKIP_RETURN_CODE 77 LABELS ${device})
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
add_subdirectory(install)
