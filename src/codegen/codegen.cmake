add_executable(spoke-codegen)
target_link_libraries(spoke-codegen PRIVATE spoke_codegen_layers spoke_formats)
target_sources(spoke-codegen PRIVATE $<TARGET_OBJECTS:spoke.ir>)
set_target_properties(spoke-codegen PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${SPOKE_PRIVATE_DIR}")
include(codegen/static_llvm.cmake)

# The functions that kernels may call and targets lack, as bitcode.
set(device_library "${SPOKE_PRIVATE_DIR}/device_library.bc")
add_custom_command(OUTPUT "${device_library}"
  COMMAND "${CMAKE_CXX_COMPILER}" -std=c++20 -O1 -Wall -Wextra -ffreestanding -fno-exceptions -fno-math-errno
          "-I${PROJECT_SOURCE_DIR}/include" "-I${PROJECT_SOURCE_DIR}/src"
          -emit-llvm -c "${CMAKE_CURRENT_SOURCE_DIR}/codegen/library/device_library.cpp" -o "${device_library}"
  DEPENDS codegen/library/device_library.cpp codegen/library/complex.hpp codegen/library/messages.hpp
          format/message_ring.hpp)
target_sources(spoke-codegen PRIVATE "${device_library}")
set_property(TARGET spoke-codegen APPEND PROPERTY LINK_DEPENDS "${device_library}")

# The runtime puts this in its cache keys, so that a new codegen never meets an old one's output.
add_custom_command(TARGET spoke-codegen POST_BUILD
  COMMAND "${CMAKE_COMMAND}" -E md5sum spoke-codegen device_library.bc > codegen.id
  WORKING_DIRECTORY "${SPOKE_PRIVATE_DIR}"
  BYPRODUCTS "${SPOKE_PRIVATE_DIR}/codegen.id")

# Kernels link against Clang's arithmetic helpers, so a copy travels with spoke-codegen.
execute_process(
  COMMAND "${CMAKE_CXX_COMPILER}" --rtlib=compiler-rt --print-libgcc-file-name
  OUTPUT_VARIABLE helpers OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
configure_file("${helpers}" "${SPOKE_PRIVATE_DIR}/cpu-helpers.a" COPYONLY)

# Without it the build still works, and codegen looks under CUDA_HOME when a kernel needs maths.
find_file(SPOKE_LIBDEVICE libdevice.10.bc
  HINTS ${CUDAToolkit_ROOT} ENV CUDA_HOME ENV CUDA_PATH
  PATHS /usr/local/cuda /opt/cuda /usr/lib/cuda
  PATH_SUFFIXES nvvm/libdevice
  DOC "NVIDIA's maths library for PTX, from a CUDA toolkit")
if(SPOKE_LIBDEVICE)
  configure_file("${SPOKE_LIBDEVICE}" "${SPOKE_PRIVATE_DIR}/libdevice.10.bc" COPYONLY)
endif()
