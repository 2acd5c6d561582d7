spoke_add_device_test(large_launch_test large_launch_test.cpp)

# The CPU target's own patterns, with each instruction set that the machine has.
spoke_add_test_program(cpu_target_test cpu_target_test.cpp)
spoke_enable_kernels(cpu_target_test)
target_link_libraries(cpu_target_test PRIVATE spoke_device_test_main spoke_test_workspace)
target_compile_definitions(cpu_target_test PRIVATE SPOKE_OBJDUMP="${CMAKE_OBJDUMP}")
set(instruction_sets avx512 avx2 sse2)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
  set(instruction_sets neon)
endif()
foreach(vectors IN LISTS instruction_sets)
  add_test(NAME cpu_target_test.${vectors} COMMAND cpu_target_test)
  set_tests_properties(cpu_target_test.${vectors} PROPERTIES
    ENVIRONMENT "${SPOKE_TEST_CACHE};SPOKE_DEVICE=cpu;SPOKE_CPU_VECTORS=${vectors}" LABELS cpu)
endforeach()
add_library(codegen_samples OBJECT EXCLUDE_FROM_ALL samples.cpp)
spoke_enable_kernels(codegen_samples)
target_compile_options(codegen_samples PRIVATE -O0 -gline-tables-only -UNDEBUG)

spoke_add_unit_test(passes_test passes_test.cpp)
target_compile_options(passes_test PRIVATE -O0)
target_compile_definitions(passes_test PRIVATE
  SPOKE_CODEGEN="$<TARGET_FILE:spoke-codegen>" SPOKE_SAMPLES="$<TARGET_OBJECTS:codegen_samples>")
add_dependencies(passes_test codegen_samples)

find_program(SPOKE_PTXAS ptxas
  HINTS ${CUDAToolkit_ROOT} ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda /opt/cuda PATH_SUFFIXES bin)

function(spoke_assemble_ptx name architecture version)
  list(TRANSFORM ARGN REPLACE ".+" "$<TARGET_FILE:\\0>")
  add_test(NAME ${name} COMMAND "${PROJECT_SOURCE_DIR}/tests/codegen/assemble_ptx.sh"
    $<TARGET_FILE:spoke-codegen> "${SPOKE_PTXAS}" ${architecture} ${version} ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 LABELS ptx)
endfunction()

function(spoke_assemble_device_tests)
  get_property(programs GLOBAL PROPERTY SPOKE_DEVICE_TESTS)
  # These have no kernels of their own: they run other programs, or generate kernels.
  list(REMOVE_ITEM programs fault_test random_kernels tools_test)
  foreach(program IN LISTS programs ITEMS fault_subject tools_subject)
    spoke_assemble_ptx(${program}.ptx sm_90 87 ${program})
  endforeach()
  spoke_assemble_ptx(oldest_gpu.ptx sm_60 60 large_launch_test)
endfunction()

# Deferred, so that it sees the programs of every folder.
cmake_language(DEFER DIRECTORY "${PROJECT_SOURCE_DIR}" CALL spoke_assemble_device_tests)
