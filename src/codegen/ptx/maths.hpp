#pragma once

#include "codegen/kernel_module.hpp"

namespace spoke::codegen::ptx {

/// Turns the maths that PTX has no exact instruction for into calls to NVIDIA's libdevice, and links it.
/// Where multiplications and additions may fuse at all, lets them do so across statements, as CUDA does.
void lower_maths(kernel_module&);

}  // namespace spoke::codegen::ptx
