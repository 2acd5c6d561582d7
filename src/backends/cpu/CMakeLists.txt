set(Boost_USE_STATIC_LIBS ON)
find_package(Boost 1.74 REQUIRED COMPONENTS context)

target_sources(spoke_runtime PRIVATE
  cores.cpp
  device.cpp
  host_memory.cpp
  host_processor.cpp
  kernel.cpp
  reference_executor.cpp
  stream.cpp
  thread_pool.cpp
)
target_link_libraries(spoke_runtime PUBLIC Boost::context)
