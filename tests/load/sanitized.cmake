# The load test with a runtime of its own linked in, so that nothing else is built with a sanitizer.

find_package(Boost 1.74 REQUIRED CONFIG)
get_target_property(layers spoke_runtime SPOKE_LAYERS)

function(spoke_add_sanitized_load_test name sanitizers)
  add_library(runtime_${name} OBJECT EXCLUDE_FROM_ALL)
  foreach(layer IN LISTS layers)
    get_target_property(sources ${layer} SOURCES)
    foreach(source IN LISTS sources)
      get_source_file_property(is_left_out "${source}" TARGET_DIRECTORY ${layer} HEADER_FILE_ONLY)
      if(NOT is_left_out)
        target_sources(runtime_${name} PRIVATE "${source}")
      endif()
    endforeach()
    target_compile_options(runtime_${name} PRIVATE "$<TARGET_PROPERTY:${layer},COMPILE_OPTIONS>")
    get_target_property(libraries ${layer} LINK_LIBRARIES)
    list(REMOVE_ITEM libraries ${layers} spoke.format)
    target_link_libraries(runtime_${name} PUBLIC ${libraries})
  endforeach()
  target_link_libraries(runtime_${name} PUBLIC spoke_internal)
  spoke_sanitize(runtime_${name} ${sanitizers})

  set(test load_test_${name})
  spoke_add_test_program(${test} load_test.cpp)
  target_compile_options(${test} PRIVATE "$<TARGET_PROPERTY:spoke_sycl,INTERFACE_COMPILE_OPTIONS>")
  target_compile_definitions(${test} PRIVATE "$<TARGET_PROPERTY:spoke_sycl,INTERFACE_COMPILE_DEFINITIONS>")
  target_link_libraries(${test} PRIVATE runtime_${name} spoke_formats GTest::gtest_main)
  add_dependencies(${test} spoke-plugin spoke-codegen)
  spoke_sanitize(${test} ${sanitizers})
  set_target_properties(runtime_${name} ${test} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

  # The instructions that the other tests count would be the sanitizer's.
  add_test(NAME sanitized.${name} COMMAND ${test} --gtest_filter=Load.*)
  set_tests_properties(sanitized.${name} PROPERTIES
    ENVIRONMENT "${SPOKE_TEST_CACHE};SPOKE_DEVICE=cpu;SPOKE_CPU_THREADS=4")
endfunction()

spoke_add_sanitized_load_test(thread thread)
spoke_add_sanitized_load_test(address address,undefined)
