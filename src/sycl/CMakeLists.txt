target_sources(spoke_runtime PRIVATE
  buffer.cpp
  context.cpp
  device.cpp
  event.cpp
  handler.cpp
  queue.cpp
  usm.cpp
)
