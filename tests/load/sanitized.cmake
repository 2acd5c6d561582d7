# The load test with a runtime of its own linked in, so that nothing else is built with a sanitizer.

get_target_property(runtime_folder spoke_runtime SOURCE_DIR)
get_target_property(runtime_sources spoke_runtime SOURCES)
list(TRANSFORM runtime_sources PREPEND "${runtime_folder}/" REGEX "^[^/]")

# A source's properties belong to a folder.
set(host_lines "${PROJECT_SOURCE_DIR}/src/backends/check/host_lines.cpp")
get_property(options SOURCE "${host_lines}" TARGET_DIRECTORY spoke_runtime PROPERTY COMPILE_OPTIONS)
set_property(SOURCE "${host_lines}" PROPERTY COMPILE_OPTIONS ${options})

function(spoke_add_sanitized_load_test name sanitizers)
  add_library(runtime_${name} OBJECT EXCLUDE_FROM_ALL ${runtime_sources})
  foreach(property IN ITEMS COMPILE_DEFINITIONS INCLUDE_DIRECTORIES)
    set_property(TARGET runtime_${name} PROPERTY ${property} "$<TARGET_PROPERTY:spoke_runtime,${property}>")
  endforeach()
  get_target_property(libraries spoke_runtime LINK_LIBRARIES)
  target_link_libraries(runtime_${name} PUBLIC ${libraries})
  spoke_sanitize(runtime_${name} ${sanitizers})

  set(test load_test_${name})
  spoke_add_test_program(${test} load_test.cpp)
  target_compile_options(${test} PRIVATE "$<TARGET_PROPERTY:spoke_sycl,INTERFACE_COMPILE_OPTIONS>")
  target_compile_definitions(${test} PRIVATE "$<TARGET_PROPERTY:spoke_sycl,INTERFACE_COMPILE_DEFINITIONS>")
  target_link_libraries(${test} PRIVATE runtime_${name} GTest::gtest_main)
  add_dependencies(${test} spoke_plugin spoke-codegen)
  spoke_sanitize(${test} ${sanitizers})
  set_target_properties(runtime_${name} ${test} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

  # The instructions that the other tests count would be the sanitizer's.
  add_test(NAME sanitized.${name} COMMAND ${test} --gtest_filter=Load.*)
  set_tests_properties(sanitized.${name} PROPERTIES
    ENVIRONMENT "${SPOKE_TEST_CACHE};SPOKE_DEVICE=cpu;SPOKE_CPU_THREADS=4")
endfunction()

spoke_add_sanitized_load_test(thread thread)
spoke_add_sanitized_load_test(address address,undefined)
