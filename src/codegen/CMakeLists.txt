add_executable(spoke-codegen
  builtins.cpp
  errors.cpp
  kernel_module.cpp
  main.cpp
  offline.cpp
  pipeline.cpp
  target_machine.cpp
  passes/inline.cpp
  passes/load.cpp)
target_link_libraries(spoke-codegen PRIVATE spoke_format spoke_llvm_headers)
# Nearly all of its time is spent inside LLVM's libraries, so this only makes it quicker to build.
target_compile_options(spoke-codegen PRIVATE -O1)
set_target_properties(spoke-codegen PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${SPOKE_PRIVATE_DIR}")
include(static_llvm.cmake)

# The runtime puts this in its cache keys, so that a new codegen never meets an old one's output.
add_custom_command(TARGET spoke-codegen POST_BUILD
  COMMAND "${CMAKE_COMMAND}" -E md5sum spoke-codegen > codegen.id
  WORKING_DIRECTORY "${SPOKE_PRIVATE_DIR}"
  BYPRODUCTS "${SPOKE_PRIVATE_DIR}/codegen.id")

add_subdirectory(host)
add_subdirectory(cpu)
add_subdirectory(reference)
add_subdirectory(ptx)
