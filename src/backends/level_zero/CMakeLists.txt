# Only the headers: the loader is opened at run time.
find_path(SPOKE_LEVEL_ZERO_HEADERS level_zero/ze_api.h DOC "Level Zero's headers (libze-dev)")
if(SPOKE_LEVEL_ZERO_HEADERS)
  target_include_directories(spoke_runtime SYSTEM PRIVATE "${SPOKE_LEVEL_ZERO_HEADERS}")
  set(sources description.cpp device.cpp stream.cpp)
  target_sources(spoke_runtime PRIVATE ${sources})
  # CMake never passes /usr/include, which a compiler with its own sysroot, such as conda's, does not search.
  set_source_files_properties(${sources} TARGET_DIRECTORY spoke_runtime
    PROPERTIES COMPILE_OPTIONS "-idirafter${SPOKE_LEVEL_ZERO_HEADERS}")
else()
  message(STATUS "Level Zero's headers were not found, so that backend is left out")
  target_sources(spoke_runtime PRIVATE absent.cpp)
endif()
