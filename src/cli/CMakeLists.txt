find_package(CLI11 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(libelf REQUIRED IMPORTED_TARGET libelf)

add_executable(spoke_cli
  cache.cpp
  check.cpp
  child_process.cpp
  devices.cpp
  inspect.cpp
  main.cpp
  profile.cpp
  sections.cpp
)
# It needs more of the runtime than the shared library exports.
target_link_libraries(spoke_cli PRIVATE spoke_runtime spoke_report CLI11::CLI11 PkgConfig::libelf)
set_target_properties(spoke_cli PROPERTIES OUTPUT_NAME spoke RUNTIME_OUTPUT_DIRECTORY "${SPOKE_BIN_DIR}")
# Optimising CLI11 takes longer than building the rest of the command.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
