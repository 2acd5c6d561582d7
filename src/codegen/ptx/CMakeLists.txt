target_sources(spoke-codegen PRIVATE
  assembler_faults.cpp c_library.cpp coarsen.cpp compile.cpp constant_arguments.cpp constants.cpp
  early_start.cpp kernel_function.cpp lockstep.cpp machine.cpp maths.cpp parted_rows.cpp synchronisation.cpp
  unroll.cpp warp_order.cpp)

# Without it the build still works, and codegen looks under CUDA_HOME when a kernel needs maths.
find_file(SPOKE_LIBDEVICE libdevice.10.bc
  HINTS ${CUDAToolkit_ROOT} ENV CUDA_HOME ENV CUDA_PATH
  PATHS /usr/local/cuda /opt/cuda /usr/lib/cuda
  PATH_SUFFIXES nvvm/libdevice
  DOC "NVIDIA's maths library for PTX, from a CUDA toolkit")
if(SPOKE_LIBDEVICE)
  configure_file("${SPOKE_LIBDEVICE}" "${SPOKE_PRIVATE_DIR}/libdevice.10.bc" COPYONLY)
endif()
