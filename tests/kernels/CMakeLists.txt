spoke_add_device_test(kernels_test
  arithmetic_test.cpp collectives_test.cpp execution_test.cpp extensions_test.cpp layout_test.cpp library_test.cpp
  program_test.cpp repeatable_test.cpp tiles_test.cpp waiting_test.cpp)

spoke_add_device_test(calls_test calls_test.cpp far_shapes.cpp)
spoke_add_device_test(matrix_test matrix_test.cpp)

foreach(device IN ITEMS cpu cuda)
  add_test(NAME kernels_test.specialised.${device}
    COMMAND if-device-exists $<TARGET_FILE:kernels_test> --gtest_filter=repeatable.*:layout.*:tiles.*:division.*:loops.*:private_arrays.*)
  set_tests_properties(kernels_test.specialised.${device} PROPERTIES
    ENVIRONMENT "${SPOKE_TEST_CACHE};SPOKE_DEVICE=${device};SPOKE_SPECIALISE=eager" SKIP_RETURN_CODE 77 LABELS ${device})
endforeach()

spoke_add_test_program(narrow_test narrow_test.cpp)
spoke_enable_kernels(narrow_test)
target_link_libraries(narrow_test PRIVATE spoke_device_test_main)
spoke_test_on_each_device(narrow_test)
