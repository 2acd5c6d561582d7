spoke_add_device_test(large_launch_test large_launch_test.cpp)

# The CPU target's own patterns, with each instruction set that the machine has.
spoke_add_test_program(cpu_target_test cpu_target_test.cpp)
spoke_enable_kernels(cpu_target_test)
target_link_libraries(cpu_target_test PRIVATE spoke_device_test_main spoke_test_workspace)
target_compile_definitions(cpu_target_test PRIVATE SPOKE_OBJDUMP="${CMAKE_OBJDUMP}")
foreach(vectors IN ITEMS avx512 avx2 sse2)
  add_test(NAME cpu_target_test.${vectors} COMMAND cpu_target_test)
  set_tests_properties(cpu_target_test.${vectors} PROPERTIES
    ENVIRONMENT "${SPOKE_TEST_CACHE};SPOKE_DEVICE=cpu;SPOKE_CPU_VECTORS=${vectors}" LABELS cpu)
endforeach()
