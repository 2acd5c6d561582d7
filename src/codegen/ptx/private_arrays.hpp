// An array that is indexed at run time cannot live in registers. CUDA keeps it in cached global memory, where
// threads that use different indices are served one after another. Shared memory serves them together.
#pragma once

#include "codegen/core/kernel_module.hpp"

namespace spoke::codegen::ptx {

/// Keeps the variables that the function has now out of shared memory.
void mark_as_seldom_used(llvm::Function&);

/// In a specialised variant with no local memory of its own, gives each thread's small arrays a place there,
/// and counts that in `facts.static_local_bytes`. Assumes that all which could be kept in registers is.
void move_arrays_to_shared_memory(kernel_module&);

}  // namespace spoke::codegen::ptx
