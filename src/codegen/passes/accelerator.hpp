// What the targets that leave the host's processor, PTX and SPIR-V, have in common.
#pragma once

#include "codegen/kernel_module.hpp"

#include <llvm/IR/Instructions.h>

namespace spoke::codegen {

/// Refuses arrays whose size is not a constant, the host's intrinsics and `long double`.
void refuse_host_features(const kernel_module&);

/// Puts a block in front of the function that holds its variables. That block ends in the branch returned,
/// which leaves the function if the condition that the caller gives it is false.
llvm::BranchInst* guard_entry(llvm::Function&);

/// Casts each pointer that is loaded from a parameter to `global_space` and back, from which LLVM's inference
/// learns where it points.
void mark_closure_pointers(llvm::Function&, unsigned global_space);

}  // namespace spoke::codegen
