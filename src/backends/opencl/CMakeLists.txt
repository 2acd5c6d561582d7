# Only the headers: the loader is opened at run time.
find_path(SPOKE_OPENCL_HEADERS CL/cl.h REQUIRED DOC "Khronos's OpenCL headers (opencl-c-headers)")
target_include_directories(spoke_runtime SYSTEM PRIVATE "${SPOKE_OPENCL_HEADERS}")
target_sources(spoke_runtime PRIVATE description.cpp device.cpp driver.cpp stream.cpp)
