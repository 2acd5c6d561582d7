spoke_add_unit_test(cli_test cli_test.cpp)
target_compile_definitions(cli_test PRIVATE
  SPOKE_EXAMPLES="${PROJECT_BINARY_DIR}/examples" SPOKE_SOURCE="${PROJECT_SOURCE_DIR}")
