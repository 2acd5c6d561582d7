target_sources(spoke-codegen PRIVATE local_variables.cpp machine.cpp scalar_builtins.cpp shared_object.cpp)

# Kernels link against Clang's arithmetic helpers, so a copy travels with spoke-codegen.
execute_process(
  COMMAND "${CMAKE_CXX_COMPILER}" --rtlib=compiler-rt --print-libgcc-file-name
  OUTPUT_VARIABLE helpers OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
configure_file("${helpers}" "${SPOKE_PRIVATE_DIR}/cpu-helpers.a" COPYONLY)
