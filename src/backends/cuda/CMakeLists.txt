target_sources(spoke_runtime PRIVATE
  device.cpp driver.cpp exit_handlers.cpp grid.cpp kernel.cpp marker.cpp memory_pool.cpp stream.cpp transfers.cpp
  trial.cpp)
