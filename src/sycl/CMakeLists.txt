target_sources(spoke_runtime PRIVATE
  buffer.cpp
  context.cpp
  device.cpp
  device_extensions.cpp
  event.cpp
  handler.cpp
  image.cpp
  interop.cpp
  kernel.cpp
  kernel_bundle.cpp
  native_kernel.cpp
  queue.cpp
  stream.cpp
  usm.cpp
)
