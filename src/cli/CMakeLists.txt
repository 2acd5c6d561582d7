find_package(CLI11 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(libelf REQUIRED IMPORTED_TARGET libelf)

add_library(spoke_cli_common OBJECT child_process.cpp sections.cpp temporary_folder.cpp)
target_link_libraries(spoke_cli_common PUBLIC spoke_internal PkgConfig::libelf)

add_executable(spoke_cli
  cache.cpp
  check.cpp
  devices.cpp
  inspect.cpp
  limits.cpp
  main.cpp
  profile.cpp
  sarif.cpp
  selftest.cpp
)
# It needs more of the runtime than the shared library exports.
target_link_libraries(spoke_cli PRIVATE spoke_runtime spoke_cli_common spoke.report CLI11::CLI11
  nlohmann_json::nlohmann_json)
set_target_properties(spoke_cli PROPERTIES OUTPUT_NAME spoke RUNTIME_OUTPUT_DIRECTORY "${SPOKE_BIN_DIR}")
# Optimising CLI11 takes longer than building the rest of the command.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)

add_executable(spoke-link link/ahead_of_time.cpp link/main.cpp)
target_link_libraries(spoke-link PRIVATE spoke_runtime spoke_cli_common spoke.driver.targets)
set_target_properties(spoke-link PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/libexec")
configure_file(link/ahead_of_time_code.c "${SPOKE_PRIVATE_DIR}/ahead_of_time_code.c" COPYONLY)
