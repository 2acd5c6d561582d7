spoke_add_device_test(load_test load_test.cpp)
# Millions of submissions repay the time to optimise them.
target_compile_options(load_test PRIVATE -O1)
set_target_properties(load_test PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)

add_library(fault_library MODULE EXCLUDE_FROM_ALL fault_library.cpp)
spoke_enable_kernels(fault_library)
set_target_properties(fault_library PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")

spoke_add_test_program(fault_subject fault_subject.cpp)
spoke_enable_kernels(fault_subject)

spoke_add_device_test(fault_test fault_test.cpp)
add_dependencies(fault_test fault_subject fault_library)

function(spoke_sanitize target sanitizers)
  target_compile_options(${target} PRIVATE -O1 -gline-tables-only -fsanitize=${sanitizers} -fno-sanitize-recover=all)
  target_link_options(${target} PRIVATE -fsanitize=${sanitizers})
endfunction()

# The parsers are compiled again, with the fuzzer's instrumentation.
add_library(fuzzed_parsers OBJECT EXCLUDE_FROM_ALL
  ../../src/format/digest.cpp
  ../../src/format/image.cpp
  ../../src/format/kernel_binary.cpp
  ../../src/runtime/devices/device_choice.cpp
  ../../src/report/overview.cpp
  ../../src/report/process_profile.cpp
)
target_link_libraries(fuzzed_parsers PUBLIC spoke_internal)
set_target_properties(fuzzed_parsers PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
spoke_sanitize(fuzzed_parsers fuzzer,address,undefined)

spoke_add_test_program(parser_fuzzer parser_fuzzer.cpp)
# The runtime supplies sycl::exception.
target_link_libraries(parser_fuzzer PRIVATE fuzzed_parsers spoke)
spoke_sanitize(parser_fuzzer fuzzer,address,undefined)
foreach(parser IN ITEMS manifest cache_entry device_selector device_filter profile)
  add_test(NAME fuzz.${parser} COMMAND parser_fuzzer -seed=1 -runs=20000 -malloc_limit_mb=32 -timeout=60)
  set_tests_properties(fuzz.${parser} PROPERTIES ENVIRONMENT FUZZED_PARSER=${parser})
endforeach()

option(SPOKE_SANITIZED_TESTS "Also run the load test on runtimes built with sanitizers" OFF)
if(SPOKE_SANITIZED_TESTS)
  include(sanitized.cmake)
endif()
