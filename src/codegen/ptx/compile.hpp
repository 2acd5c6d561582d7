// The target for NVIDIA GPUs.
#pragma once

#include "codegen/core/kernel_module.hpp"

namespace spoke::codegen {

/// Settles floating point for the target's arithmetic.
void settle_for_ptx(kernel_module&);

format::kernel_binary compile_for_ptx(kernel_module&);

}  // namespace spoke::codegen
