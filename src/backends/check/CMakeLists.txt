# GCC's libbacktrace turns a return address into a file and a line. It lies beside libgcc.
execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -print-file-name=libbacktrace.a
  OUTPUT_VARIABLE backtrace_library OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
cmake_path(REPLACE_FILENAME backtrace_library include OUTPUT_VARIABLE gcc_headers)
set_source_files_properties(call_stack.cpp TARGET_DIRECTORY spoke_runtime
  PROPERTIES COMPILE_OPTIONS "-idirafter${gcc_headers}")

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
target_link_libraries(spoke_runtime PUBLIC "${backtrace_library}")
