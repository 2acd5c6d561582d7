target_link_libraries(spoke.driver PRIVATE spoke_llvm_headers)
target_compile_definitions(spoke.driver PRIVATE SPOKE_CLANG="${CMAKE_CXX_COMPILER}")

add_executable(spoke++)
target_link_libraries(spoke++ PRIVATE spoke_driver_layers
  "${LLVM_LIBRARY_DIR}/libLLVMSupport.a" "${LLVM_LIBRARY_DIR}/libLLVMDemangle.a")
target_link_options(spoke++ PRIVATE LINKER:--gc-sections)
set_target_properties(spoke++ PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${SPOKE_BIN_DIR}")
add_dependencies(spoke++ spoke-plugin)

foreach(flags IN ITEMS spoke.cfg runtime.cfg)
  configure_file(driver/${flags} "${SPOKE_PRIVATE_DIR}/${flags}" COPYONLY)
endforeach()
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/include" "${SPOKE_PRIVATE_DIR}/include" SYMBOLIC)
