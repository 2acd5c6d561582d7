# GCC's libbacktrace turns a return address into a file and a line. It lies beside libgcc.
execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -print-file-name=libbacktrace.a
  OUTPUT_VARIABLE backtrace_library OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
if(IS_ABSOLUTE "${backtrace_library}")
  cmake_path(REPLACE_FILENAME backtrace_library include OUTPUT_VARIABLE gcc_headers)
  set_source_files_properties(host_lines.cpp TARGET_DIRECTORY spoke_runtime
    PROPERTIES COMPILE_OPTIONS "-idirafter${gcc_headers}")
  target_sources(spoke_runtime PRIVATE host_lines.cpp)
  target_link_libraries(spoke_runtime PUBLIC "${backtrace_library}")
else()
  message(STATUS "libbacktrace was not found, so the checker's reports will have no lines of host code")
  target_sources(spoke_runtime PRIVATE no_host_lines.cpp)
endif()

target_sources(spoke_runtime PRIVATE
  access_monitor.cpp
  activity.cpp
  call_stack.cpp
  command_order.cpp
  device.cpp
  findings.cpp
  heap.cpp
  item_order.cpp
  launch_monitor.cpp
  region.cpp
  session.cpp
)
