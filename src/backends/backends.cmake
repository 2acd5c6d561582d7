# What the backends need from outside. Drivers' loaders are opened at run time, so only their headers are.

function(spoke_leave_out)
  set_source_files_properties(${ARGN} PROPERTIES HEADER_FILE_ONLY ON)
endfunction()

if(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
  spoke_leave_out(backends/cpu/x86.cpp)
else()
  spoke_leave_out(backends/cpu/arm.cpp)
endif()

# The archive spares programs a library to find. conda-forge has only the shared one.
find_library(SPOKE_BOOST_CONTEXT NAMES libboost_context.a boost_context REQUIRED)
find_package(Boost 1.74 REQUIRED CONFIG)
target_link_libraries(spoke.backends.cpu PUBLIC Boost::headers "${SPOKE_BOOST_CONTEXT}")

# GCC's libbacktrace turns a return address into a file and a line. It lies beside libgcc.
execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -print-file-name=libbacktrace.a
  OUTPUT_VARIABLE backtrace_library OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
if(IS_ABSOLUTE "${backtrace_library}")
  cmake_path(REPLACE_FILENAME backtrace_library include OUTPUT_VARIABLE gcc_headers)
  target_compile_options(spoke.backends.check PRIVATE "-idirafter${gcc_headers}")
  target_link_libraries(spoke.backends.check PUBLIC "${backtrace_library}")
  spoke_leave_out(backends/check/no_host_lines.cpp)
else()
  message(STATUS "libbacktrace was not found, so the checker's reports will have no lines of host code")
  spoke_leave_out(backends/check/host_lines.cpp)
endif()

find_path(SPOKE_HWLOC_HEADERS hwloc.h REQUIRED DOC "hwloc's headers (libhwloc-dev)")
target_include_directories(spoke.support SYSTEM PRIVATE "${SPOKE_HWLOC_HEADERS}")

find_path(SPOKE_OPENCL_HEADERS CL/cl.h REQUIRED DOC "Khronos's OpenCL headers (opencl-c-headers)")
target_include_directories(spoke.backends.opencl SYSTEM PRIVATE "${SPOKE_OPENCL_HEADERS}")

find_path(SPOKE_LEVEL_ZERO_HEADERS level_zero/ze_api.h DOC "Level Zero's headers (libze-dev)")
if(SPOKE_LEVEL_ZERO_HEADERS)
  # CMake never passes /usr/include, which a compiler with its own sysroot, such as conda's, does not search.
  target_compile_options(spoke.backends.level_zero PRIVATE "-idirafter${SPOKE_LEVEL_ZERO_HEADERS}")
  spoke_leave_out(backends/level_zero/absent.cpp)
else()
  message(STATUS "Level Zero's headers were not found, so that backend is left out")
  spoke_leave_out(backends/level_zero/description.cpp backends/level_zero/device.cpp backends/level_zero/stream.cpp)
endif()
