add_library(spoke_targets OBJECT targets.cpp)
target_link_libraries(spoke_targets PUBLIC spoke_internal)

add_executable(spoke_driver dpcpp_flags.cpp main.cpp preprocessing.cpp response_files.cpp)
target_link_libraries(spoke_driver PRIVATE spoke_targets spoke_llvm_headers
  "${LLVM_LIBRARY_DIR}/libLLVMSupport.a" "${LLVM_LIBRARY_DIR}/libLLVMDemangle.a")
target_link_options(spoke_driver PRIVATE LINKER:--gc-sections)
target_compile_definitions(spoke_driver PRIVATE SPOKE_CLANG="${CMAKE_CXX_COMPILER}")
set_target_properties(spoke_driver PROPERTIES OUTPUT_NAME spoke++ RUNTIME_OUTPUT_DIRECTORY "${SPOKE_BIN_DIR}")
add_dependencies(spoke_driver spoke_plugin)

foreach(flags IN ITEMS spoke.cfg runtime.cfg)
  configure_file(${flags} "${SPOKE_PRIVATE_DIR}/${flags}" COPYONLY)
endforeach()
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/include" "${SPOKE_PRIVATE_DIR}/include" SYMBOLIC)
