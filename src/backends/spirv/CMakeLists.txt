# What the OpenCL and Level Zero backends share.
target_sources(spoke_runtime PRIVATE device.cpp grid.cpp messages.cpp stream.cpp)
