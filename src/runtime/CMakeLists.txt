# The runtime, the backends and the compiled part of each programming model all add their sources here.
add_library(spoke_runtime OBJECT
  async_errors.cpp
  buffer.cpp
  buffer_storage.cpp
  codegen_process.cpp
  command_group.cpp
  context.cpp
  device.cpp
  device_choice.cpp
  device_variables.cpp
  environment.cpp
  error.cpp
  event.cpp
  exit.cpp
  finished_code.cpp
  host_workers.cpp
  images.cpp
  installation.cpp
  interop.cpp
  kernel.cpp
  kernel_cache.cpp
  launch_check.cpp
  memory.cpp
  node_rank.cpp
  platform.cpp
  queue.cpp
  reduction_plan.cpp
  scheduler.cpp
  specialiser.cpp
  user_mutex.cpp
  usm.cpp
)
target_link_libraries(spoke_runtime PUBLIC spoke_format Threads::Threads ${CMAKE_DL_LIBS})
target_precompile_headers(spoke_runtime PRIVATE ${SPOKE_STANDARD_HEADERS})
set_target_properties(spoke_runtime PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

add_library(spoke SHARED)
target_link_libraries(spoke PRIVATE spoke_runtime)
# The library stays loaded because its threads never end.
target_link_options(spoke PRIVATE LINKER:-z,nodelete LINKER:-z,defs LINKER:-Bsymbolic-functions
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
set_target_properties(spoke PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY "${SPOKE_LIB_DIR}" VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
