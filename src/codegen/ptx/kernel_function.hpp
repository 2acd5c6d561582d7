#pragma once

#include "codegen/core/kernel_module.hpp"

namespace spoke::codegen::ptx {

/// Turns the entry into a CUDA kernel with the parameters of format/ptx_abi.hpp, and lowers the builtins for
/// positions and memory. Threads beyond the range return at once. Fills in `facts.ptx`.
/// Positions and local memory are left depending on the placeholders of thread_items.hpp.
void make_kernel_function(kernel_module&);

/// Before sm_70 and PTX 7.7, the back end copies a closure whose address is passed on. A load that claimed
/// never to change could then go ahead of the copy.
void allow_copy_of_closure(kernel_module&);

}  // namespace spoke::codegen::ptx
