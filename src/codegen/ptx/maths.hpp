#pragma once

#include "codegen/core/kernel_module.hpp"

namespace spoke::codegen::ptx {

/// Settles floating point, and also which sines and cosines are computed together.
void settle_maths(kernel_module&);

/// Turns the maths that PTX has no exact instruction for into calls to NVIDIA's libdevice, and links it.
void lower_maths(kernel_module&);

}  // namespace spoke::codegen::ptx
