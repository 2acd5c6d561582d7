# Only the headers: the loader is opened at run time.
find_path(SPOKE_LEVEL_ZERO_HEADERS level_zero/ze_api.h DOC "Level Zero's headers (libze-dev)")
if(SPOKE_LEVEL_ZERO_HEADERS)
  target_include_directories(spoke_runtime SYSTEM PRIVATE "${SPOKE_LEVEL_ZERO_HEADERS}")
  target_sources(spoke_runtime PRIVATE description.cpp device.cpp stream.cpp)
else()
  message(STATUS "Level Zero's headers were not found, so that backend is left out")
  target_sources(spoke_runtime PRIVATE absent.cpp)
endif()
