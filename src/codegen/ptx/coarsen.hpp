// Coarsening: one thread runs several work-items in step, an instruction at a time. Their loads are then in
// flight together, which a short kernel needs to fill the memory bus, and what they have in common (a
// stencil's neighbours, an inner loop's operand) is loaded once.
#pragma once

#include "codegen/kernel_module.hpp"

#include <llvm/IR/IRBuilder.h>

namespace spoke::codegen::ptx {

/// Fills in `facts.shape`, and reports why a kernel is not coarsened. Assumes that builtins are still calls.
void choose_shape(kernel_module&);

/// Placeholders, for the lowering of positions, that `coarsen` replaces.
llvm::Value* item_in_thread(llvm::IRBuilder<>&);
llvm::Value* items_per_thread(llvm::IRBuilder<>&);

/// Adds a copy of the kernel that runs a thread's work-items in step. Where they would branch different ways,
/// nothing has been written yet, so the thread starts again and runs them one after another.
void coarsen(kernel_module&);

}  // namespace spoke::codegen::ptx
