# The archive spares programs a library to find. conda-forge has only the shared one.
find_library(SPOKE_BOOST_CONTEXT NAMES libboost_context.a boost_context REQUIRED)
find_package(Boost 1.74 REQUIRED CONFIG)

target_sources(spoke_runtime PRIVATE
  cores.cpp
  device.cpp
  host_memory.cpp
  host_processor.cpp
  kernel.cpp
  reference_executor.cpp
  stacks.cpp
  stream.cpp
  thread_pool.cpp
)
target_link_libraries(spoke_runtime PUBLIC Boost::headers "${SPOKE_BOOST_CONTEXT}")
