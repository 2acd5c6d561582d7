# Spoke's layers, the lowest first. docs/architecture.md draws them.

spoke_layer(format)
spoke_join_layers(spoke_formats ${SPOKE_STANDARD_HEADERS})

# ---- Compiling a program
spoke_layer(ir)
target_link_libraries(spoke.ir PUBLIC spoke_llvm_headers)
spoke_layer(plugin ON format ir)
spoke_join_layers(spoke_plugin_layers <llvm/IR/IRBuilder.h> <llvm/IR/InstIterator.h> <llvm/IR/Module.h>)
include(plugin/plugin.cmake)

spoke_layer(driver/targets ON format)
spoke_layer(driver ON driver/targets)
spoke_join_layers(spoke_driver_layers <string> <vector>)
include(driver/driver.cmake)

# ---- Compiling a kernel
spoke_layer(codegen/core ON format ir)
spoke_layer(codegen/passes ON codegen/core)
spoke_layer(codegen/host ON codegen/passes)
spoke_layer(codegen/reference ON codegen/host)
spoke_layer(codegen/check ON codegen/reference)
spoke_layer(codegen/cpu/scalar ON codegen/host)
spoke_layer(codegen/cpu/lanes ON codegen/cpu/scalar)
spoke_layer(codegen/cpu/maths ON codegen/cpu/lanes)
spoke_layer(codegen/cpu/planning ON codegen/cpu/maths)
spoke_layer(codegen/cpu/barriers ON codegen/cpu/planning)
spoke_layer(codegen/cpu/emission ON codegen/cpu/planning)
spoke_layer(codegen/cpu ON codegen/cpu/barriers codegen/cpu/emission)
spoke_layer(codegen/gpu ON codegen/passes)
spoke_layer(codegen/ptx ON codegen/gpu)
spoke_layer(codegen/spirv ON codegen/gpu)
spoke_layer(codegen ON codegen/check codegen/cpu codegen/ptx codegen/spirv)
spoke_join_layers(spoke_codegen_layers ${SPOKE_LLVM_HEADERS})
include(codegen/codegen.cmake)

# ---- Running a program
spoke_layer(support ON format)
spoke_layer(backends/interface ON support)
spoke_layer(backends/cpu ON backends/interface)
spoke_layer(backends/check ON backends/cpu)
spoke_layer(backends/gpu ON backends/interface)
spoke_layer(backends/cuda ON backends/gpu)
spoke_layer(backends/spirv ON backends/gpu)
spoke_layer(backends/opencl ON backends/spirv)
spoke_layer(backends/level_zero ON backends/spirv)
spoke_layer(runtime/devices ON backends/interface)
spoke_layer(runtime/tools ON runtime/devices)
spoke_layer(runtime/memory ON runtime/tools)
spoke_layer(runtime/kernels ON runtime/memory)
spoke_layer(runtime/commands ON runtime/kernels)
spoke_layer(runtime/buffers ON runtime/commands)
spoke_layer(runtime/graphs ON runtime/buffers)
spoke_layer(runtime/submission ON runtime/graphs)
spoke_layer(sycl ON runtime/submission)
spoke_layer(kokkos ON runtime/submission)
spoke_join_layers(spoke_runtime ${SPOKE_STANDARD_HEADERS})
include(backends/backends.cmake)
target_link_libraries(spoke_runtime INTERFACE spoke_formats Threads::Threads ${CMAKE_DL_LIBS})

add_library(spoke SHARED)
target_link_libraries(spoke PRIVATE spoke_runtime)
# The library stays loaded because its threads never end.
target_link_options(spoke PRIVATE LINKER:-z,nodelete LINKER:-z,defs LINKER:-Bsymbolic-functions
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
set_target_properties(spoke PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY "${SPOKE_LIB_DIR}" VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

# ---- Beside a program
add_library(spoke-kokkos-tool MODULE kokkos_tool/kokkos_tool.cpp)
target_link_libraries(spoke-kokkos-tool PRIVATE spoke_public_headers spoke)
set_target_properties(spoke-kokkos-tool PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY "${SPOKE_PRIVATE_DIR}")

find_package(nlohmann_json 3.11 REQUIRED)
spoke_layer(report ON format)
target_link_libraries(spoke.report PRIVATE nlohmann_json::nlohmann_json)

add_executable(spoke-limits probe/main.cpp)
spoke_enable_kernels(spoke-limits)
target_link_libraries(spoke-limits PRIVATE spoke_internal)
set_target_properties(spoke-limits PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/libexec" INSTALL_RPATH "$ORIGIN/../lib")

add_subdirectory(cli)
add_subdirectory(selftest)
