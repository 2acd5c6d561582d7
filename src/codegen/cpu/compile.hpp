// Work-items become the lanes of vectors, and barriers become the ends of loops.
#pragma once

#include "codegen/core/kernel_module.hpp"

namespace spoke::codegen {

/// Settles floating point for the target's arithmetic.
void settle_for_cpu(kernel_module&);

format::kernel_binary compile_for_cpu(kernel_module&);

}  // namespace spoke::codegen
