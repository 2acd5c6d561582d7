// Rewrites of scalar code that put it in the form that the analyses and the vectoriser take.
#pragma once

#include "codegen/cpu/scalar/processor.hpp"

#include <llvm/IR/IRBuilder.h>

namespace spoke::codegen::cpu {

/// Removes assumptions and lifetimes, which describe one work-item and not a vector of them.
void drop_hints(llvm::Function& function);

/// Turns copies and fills of a known size into loads and stores, if they are small or touch a variable.
void expand_copies(llvm::Function& function);

/// Gives the scope of a single thread to atomic operations on memory that no other thread can reach, and to
/// no others.
void mark_unshared_atomics(llvm::Function& region);

/// Turns those operations into plain loads and stores, once work-items are no longer told apart.
void lower_unshared_atomics(llvm::Function& function);

/// Leaves only two-way branches and natural loops. Each loop has a preheader, one latch and at most one exit
/// block, and its values leave it through phis.
void make_structured(llvm::Function& function, processor& cpu);

/// Moves index arithmetic ahead of the region's first store, where its guards can still restart the region.
void hoist_indices(llvm::Function& region);

/// Gives each of `count` work-items its own part of a variable. The parts start at `base`, which has room for
/// `count` times `spread_size(variable)`. Where it can, this interleaves them element by element, so that
/// lanes which use the same index touch neighbouring addresses. `builder` must insert ahead of every use.
void spread_variable(llvm::IRBuilderBase& builder, llvm::AllocaInst& variable, llvm::Value* base,
                     llvm::Value* index, llvm::Value* count);
/// The same for each variable, in place. After this no pass of LLVM's may see the function, whose variables
/// have grown behind their types' backs.
void spread_variables(llvm::Function& function, llvm::Value* index, llvm::Value* count);
std::uint64_t spread_size(const llvm::AllocaInst& variable);

std::vector<llvm::AllocaInst*> variables_of(llvm::Function& function);

/// The block at whose end a use needs its value.
llvm::BasicBlock* block_of(const llvm::Use& use);

}  // namespace spoke::codegen::cpu
