# Only the headers: the loader is opened at run time.
find_path(SPOKE_LEVEL_ZERO_HEADERS level_zero/ze_api.h REQUIRED DOC "Level Zero's headers (libze-dev)")
target_include_directories(spoke_runtime SYSTEM PRIVATE "${SPOKE_LEVEL_ZERO_HEADERS}")
target_sources(spoke_runtime PRIVATE description.cpp device.cpp stream.cpp)
