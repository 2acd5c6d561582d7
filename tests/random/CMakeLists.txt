# Kernels are written as IR, so the program needs no Clang, and with LLVM linked in it runs on any machine.
execute_process(
  COMMAND "${LLVM_TOOLS_BINARY_DIR}/llvm-config" --link-static --libfiles core bitwriter
  OUTPUT_VARIABLE archives COMMAND_ERROR_IS_FATAL ANY)
separate_arguments(archives UNIX_COMMAND "${archives}")

spoke_add_test_program(random_kernels main.cpp memory.cpp plan.cpp runner.cpp statements.cpp values.cpp)
target_link_libraries(random_kernels
  PRIVATE spoke_runtime spoke_llvm_headers ${archives} ZLIB::ZLIB zstd::libzstd_shared)
target_link_options(random_kernels PRIVATE LINKER:--gc-sections)
add_dependencies(random_kernels spoke-codegen)

spoke_test_on_each_device(random_kernels --count 300)

# In these, loop-simplify makes a nest whose inner loop has several exits.
foreach(seed IN ITEMS 15866 30915)
  add_test(NAME random_kernels.seed_${seed} COMMAND random_kernels --first ${seed} --count 1)
  set_tests_properties(random_kernels.seed_${seed} PROPERTIES ENVIRONMENT "${SPOKE_TEST_CACHE};SPOKE_DEVICE=cpu" LABELS cpu)
endforeach()

# These meet faults of ptxas: two with a cycle that has two entries, then a choice between 64-bit values, a
# 16-bit maximum and a conversion to float.
foreach(seed IN ITEMS 4000392 5000346 5008248 5004048 5000396)
  add_test(NAME random_kernels.seed_${seed}
    COMMAND if-device-exists $<TARGET_FILE:random_kernels> --first ${seed} --count 1)
  set_tests_properties(random_kernels.seed_${seed} PROPERTIES
    ENVIRONMENT "${SPOKE_TEST_CACHE};SPOKE_DEVICE=cuda" SKIP_RETURN_CODE 77 LABELS cuda)
endforeach()

# The kernels are correct by construction, so anything that the checking device finds in them is its own fault.
add_test(NAME random_kernels.check COMMAND random_kernels --count 60)
set_tests_properties(random_kernels.check PROPERTIES
  ENVIRONMENT "${SPOKE_TEST_CACHE};SPOKE_DEVICE=check" FAIL_REGULAR_EXPRESSION "spoke check:")
