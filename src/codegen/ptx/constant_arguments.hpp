// Keeps constants out of the GPU's approximating instructions, on which nearly every maths function rests.
//
// ptxas folds those instructions with the host's arithmetic, which rounds differently. An argument that is
// constant in only some variants of a kernel would therefore change its results.
#pragma once

#include "codegen/core/kernel_module.hpp"

#include <llvm/IR/Instructions.h>

namespace spoke::codegen::ptx {

/// Passes each such argument through a call that no compiler can see into. Runs before variants differ.
void hide_arguments_that_may_become_constant(kernel_module&);

bool hides_argument(const llvm::CallInst&);

/// Turns each of those calls into one instruction.
void lower_hidden_arguments(llvm::Module&);

}  // namespace spoke::codegen::ptx
