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
