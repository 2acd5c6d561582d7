#pragma once

#include "codegen/kernel_module.hpp"

namespace spoke::codegen {

/// Reads what the kernel reaches from the job's units, and nothing else: a unit may hold hundreds of kernels.
/// Leaves `module` and `entry` set, and every other definition internal.
void load_kernel(kernel_module&);

/// Defines those of the module's declarations that the bitcode can, as internal symbols, with all they reach.
/// The bitcode must outlive the call. `what` names it in messages.
void link_needed(kernel_module&, llvm::StringRef bitcode, llvm::StringRef what);

}  // namespace spoke::codegen
