spoke_add_device_test(host_api_test device_test.cpp extensions_test.cpp memory_test.cpp queue_test.cpp)
