add_executable(spoke-codegen
  builtins.cpp
  errors.cpp
  kernel_module.cpp
  main.cpp
  offline.cpp
  pipeline.cpp
  private_files.cpp
  stored_images.cpp
  target_machine.cpp
  passes/accelerator.cpp
  passes/aliasing.cpp
  passes/atomics.cpp
  passes/closure.cpp
  passes/declarations.cpp
  passes/floating_point.cpp
  passes/footprint.cpp
  passes/group_variables.cpp
  passes/hierarchical.cpp
  passes/inline.cpp
  passes/launch_geometry.cpp
  passes/load.cpp
  passes/loop_entries.cpp
  passes/opportunities.cpp
  passes/program_variables.cpp
  passes/simplify.cpp
  passes/unpack_pairs.cpp
  passes/unroll_private_arrays.cpp)
target_link_libraries(spoke-codegen PRIVATE spoke_format spoke_llvm_headers)
# Nearly all of its time is spent inside LLVM's libraries, so this only makes it quicker to build.
target_compile_options(spoke-codegen PRIVATE -O1)
set_target_properties(spoke-codegen PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${SPOKE_PRIVATE_DIR}")
target_precompile_headers(spoke-codegen PRIVATE ${SPOKE_LLVM_HEADERS})
include(static_llvm.cmake)

# The functions that kernels may call and targets lack, as bitcode.
set(device_library "${SPOKE_PRIVATE_DIR}/device_library.bc")
add_custom_command(OUTPUT "${device_library}"
  COMMAND "${CMAKE_CXX_COMPILER}" -std=c++20 -O1 -Wall -Wextra -ffreestanding -fno-exceptions -fno-math-errno
          "-I${PROJECT_SOURCE_DIR}/include" "-I${PROJECT_SOURCE_DIR}/src"
          -emit-llvm -c "${CMAKE_CURRENT_SOURCE_DIR}/library/device_library.cpp" -o "${device_library}"
  DEPENDS library/device_library.cpp library/complex.hpp library/messages.hpp ../format/message_ring.hpp)
target_sources(spoke-codegen PRIVATE "${device_library}")
set_property(TARGET spoke-codegen APPEND PROPERTY LINK_DEPENDS "${device_library}")

# The runtime puts this in its cache keys, so that a new codegen never meets an old one's output.
add_custom_command(TARGET spoke-codegen POST_BUILD
  COMMAND "${CMAKE_COMMAND}" -E md5sum spoke-codegen device_library.bc > codegen.id
  WORKING_DIRECTORY "${SPOKE_PRIVATE_DIR}"
  BYPRODUCTS "${SPOKE_PRIVATE_DIR}/codegen.id")

add_subdirectory(host)
add_subdirectory(cpu)
add_subdirectory(reference)
add_subdirectory(check)
add_subdirectory(ptx)
add_subdirectory(spirv)
