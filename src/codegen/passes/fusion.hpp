// The compiler's share of fusion. runtime/graphs/fusion.hpp decides what to fuse.
#pragma once

#include "codegen/core/kernel_module.hpp"

namespace spoke::codegen {

/// Makes the module of a job that has parts. `settle` takes each from its bitcode to where its floating point
/// is settled, so that the whole computes the same bits.
void load_fused_kernel(kernel_module&, llvm::function_ref<void(kernel_module&)> settle);

}  // namespace spoke::codegen
