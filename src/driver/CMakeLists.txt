add_executable(spoke_driver main.cpp)
target_compile_definitions(spoke_driver PRIVATE SPOKE_CLANG="${CMAKE_CXX_COMPILER}")
set_target_properties(spoke_driver PROPERTIES OUTPUT_NAME spoke++ RUNTIME_OUTPUT_DIRECTORY "${SPOKE_BIN_DIR}")
add_dependencies(spoke_driver spoke_plugin)

configure_file(spoke.cfg "${SPOKE_PRIVATE_DIR}/spoke.cfg" COPYONLY)
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/include" "${PROJECT_BINARY_DIR}/include" SYMBOLIC)
