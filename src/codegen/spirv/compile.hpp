// The target for OpenCL and Level Zero devices.
#pragma once

#include "codegen/core/kernel_module.hpp"

namespace spoke::codegen {

/// What must come before any optimisation.
void prepare_for_spirv(kernel_module&);

/// Settles floating point for the target's arithmetic.
void settle_for_spirv(kernel_module&);

format::kernel_binary compile_for_spirv(kernel_module&);

}  // namespace spoke::codegen
