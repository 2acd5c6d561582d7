# The programs that `spoke selftest` runs.

# Kernels are written as IR, so the program needs no Clang, and with LLVM linked in it runs on any machine.
spoke_llvm_config(archives --libfiles core bitwriter)
file(GLOB sources CONFIGURE_DEPENDS random/*.cpp)
add_executable(random_kernels ${sources})
target_link_libraries(random_kernels
  PRIVATE spoke_runtime spoke_internal spoke_llvm_headers ${archives} ZLIB::ZLIB zstd::libzstd_shared)
target_link_options(random_kernels PRIVATE LINKER:--gc-sections)
add_dependencies(random_kernels spoke-codegen)
set_target_properties(random_kernels PROPERTIES OUTPUT_NAME spoke-random-kernels)

add_executable(spoke-contracts contracts/commands.cpp contracts/kernels.cpp contracts/main.cpp)
spoke_enable_kernels(spoke-contracts)
target_link_libraries(spoke-contracts PRIVATE spoke_internal)
set_target_properties(spoke-contracts PROPERTIES INSTALL_RPATH "$ORIGIN/../lib")

# Their time goes on compiling kernels, in another process.
foreach(program IN ITEMS random_kernels spoke-contracts)
  target_compile_options(${program} PRIVATE -O0)
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/libexec")
endforeach()
