target_sources(spoke_runtime PRIVATE
  events.cpp
  library.cpp
  log_writer.cpp
  observer.cpp
  recorder.cpp
)

add_library(spoke-kokkos-tool MODULE kokkos_tool.cpp)
target_link_libraries(spoke-kokkos-tool PRIVATE spoke_internal spoke)
set_target_properties(spoke-kokkos-tool PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY "${SPOKE_PRIVATE_DIR}")

find_package(nlohmann_json 3.11 REQUIRED)

# What `spoke profile` makes of the logs.
add_library(spoke_report STATIC
  report/process_profile.cpp
  report/json_string.cpp
  report/summary.cpp
  report/trace.cpp
)
target_link_libraries(spoke_report PUBLIC spoke_internal PRIVATE nlohmann_json::nlohmann_json)
