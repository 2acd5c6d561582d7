# These run spoke++ on the files in inputs/.
spoke_add_unit_test(compiler_test compiler_test.cpp device_pass_test.cpp driver_test.cpp first_run_test.cpp
  linking_test.cpp)
target_link_libraries(compiler_test PRIVATE spoke_formats)
target_compile_definitions(compiler_test PRIVATE
  SPOKE_CODEGEN="$<TARGET_FILE:spoke-codegen>"
  SPOKE_TEST_INPUTS="${CMAKE_CURRENT_SOURCE_DIR}/inputs")
add_dependencies(compiler_test spoke++ spoke-codegen spoke_cli spoke-link)
