add_library(printing_tool MODULE EXCLUDE_FROM_ALL printing_tool.c)
set_target_properties(printing_tool PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")

spoke_add_test_program(tools_subject subject.cpp)
spoke_enable_kernels(tools_subject)
spoke_add_test_program(upstream_subject upstream_subject.cpp)
spoke_enable_kernels(upstream_subject)
spoke_add_test_program(workloads workloads.cpp)
spoke_enable_kernels(workloads)
target_compile_options(workloads PRIVATE -g1)

find_package(nlohmann_json 3.11 REQUIRED)
spoke_add_device_test(tools_test profiler_test.cpp tools_test.cpp)
target_link_libraries(tools_test PRIVATE nlohmann_json::nlohmann_json)
add_dependencies(tools_test printing_tool tools_subject upstream_subject workloads spoke-kokkos-tool spoke-limits spoke_cli)

spoke_add_unit_test(tutorial_test tutorial_test.cpp)
target_compile_definitions(tutorial_test PRIVATE
  SPOKE_TUTORIAL="${PROJECT_SOURCE_DIR}/docs/tutorial.md" SPOKE_EXAMPLES="${PROJECT_BINARY_DIR}/examples")
add_dependencies(tutorial_test count_cells layout spoke_cli)
