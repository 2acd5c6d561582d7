target_sources(spoke_runtime PRIVATE discover.cpp)
