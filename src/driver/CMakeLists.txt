add_library(spoke_targets OBJECT targets.cpp)
target_link_libraries(spoke_targets PUBLIC spoke_internal)

add_executable(spoke_driver main.cpp)
target_link_libraries(spoke_driver PRIVATE spoke_targets)
target_compile_definitions(spoke_driver PRIVATE SPOKE_CLANG="${CMAKE_CXX_COMPILER}")
set_target_properties(spoke_driver PROPERTIES OUTPUT_NAME spoke++ RUNTIME_OUTPUT_DIRECTORY "${SPOKE_BIN_DIR}")
add_dependencies(spoke_driver spoke_plugin)

configure_file(spoke.cfg "${SPOKE_PRIVATE_DIR}/spoke.cfg" COPYONLY)
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/include" "${SPOKE_PRIVATE_DIR}/include" SYMBOLIC)
