# Each compiles its headers once for all the tests of a kind, with the flags that those have.
file(CONFIGURE OUTPUT nothing.cpp CONTENT "")
foreach(kind IN ITEMS unit device)
  add_library(${kind}_test_headers OBJECT EXCLUDE_FROM_ALL "${CMAKE_CURRENT_BINARY_DIR}/nothing.cpp")
  target_compile_options(${kind}_test_headers PRIVATE -O0 -fPIE)
  target_link_libraries(${kind}_test_headers PRIVATE GTest::gmock)
  set_target_properties(${kind}_test_headers PROPERTIES POSITION_INDEPENDENT_CODE OFF)
endforeach()
target_precompile_headers(unit_test_headers PRIVATE <gmock/gmock.h> <filesystem>)
target_precompile_headers(device_test_headers PRIVATE device_test.hpp <filesystem>)
spoke_enable_kernels(device_test_headers)

add_library(spoke_device_test_main STATIC EXCLUDE_FROM_ALL device_test.cpp)
target_include_directories(spoke_device_test_main PUBLIC "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(spoke_device_test_main PUBLIC spoke_internal spoke GTest::gmock)
target_compile_options(spoke_device_test_main PRIVATE -O0)

add_library(spoke_test_workspace STATIC EXCLUDE_FROM_ALL workspace.cpp)
target_include_directories(spoke_test_workspace PUBLIC "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(spoke_test_workspace PUBLIC GTest::gtest)
target_compile_options(spoke_test_workspace PRIVATE -O0)

spoke_add_test_program(if-device-exists if_device_exists.cpp)
target_link_libraries(if-device-exists PRIVATE spoke_internal spoke)
