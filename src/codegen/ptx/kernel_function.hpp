#pragma once

#include "codegen/core/kernel_module.hpp"

namespace spoke::codegen::ptx {

/// Turns the entry into a CUDA kernel with the parameters of format/ptx_abi.hpp, and lowers the builtins for
/// positions and memory. Threads beyond the range return at once. Fills in `facts.ptx`.
/// Positions and local memory are left depending on `item_in_thread`.
void make_kernel_function(kernel_module&);

}  // namespace spoke::codegen::ptx
