// The rewriting behind coarsen.hpp.
#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/Instructions.h>

namespace spoke::codegen::ptx {

using instruction_set = llvm::SmallSetVector<const llvm::Instruction*, 32>;
using block_set = llvm::SmallSetVector<llvm::BasicBlock*, 16>;

/// The seeds and all that is computed from them.
instruction_set spread(const llvm::Function&, llvm::function_ref<bool(const llvm::Instruction&)> is_seed);

/// Whether each work-item must do it for itself, whatever its operands.
bool has_effect(const llvm::Instruction&);

/// What may differ between the work-items of a thread, whose number is `item`.
instruction_set varying_with(const llvm::Instruction& item);

/// The blocks from `head` up to, and without, the one where all paths from it meet. Empty if they never do,
/// or if they loop or hold a collective, which cannot run for one work-item after another.
block_set part_from(llvm::BasicBlock* head, const llvm::PostDominatorTree&);

/// Makes the function that holds `item` run `count` work-items in step. If they disagree at a branch, the
/// thread starts again and runs them one after another, so no effect may come before such a branch.
void run_in_lockstep(llvm::Instruction& item, unsigned count);

}  // namespace spoke::codegen::ptx
