// The entry function, as PTX and SPIR-V both have it. Its first parameter starts with
// format::launch_parameters.
#pragma once

#include "codegen/core/kernel_module.hpp"

#include <llvm/IR/IRBuilder.h>

namespace spoke::codegen {

/// Refuses arrays whose size is not a constant, the host's intrinsics and `long double`.
void refuse_host_features(const kernel_module&);

/// Puts a block in front of the function that holds its variables. That block ends in the branch returned,
/// which leaves the function if the condition that the caller gives it is false.
llvm::BranchInst* guard_entry(llvm::Function&);

/// How many axes the kernel tells apart, which are those that a range kernel's groups may spread over.
unsigned axes_in_use(kernel_module&);

using value_by_axis = llvm::function_ref<llvm::Value*(unsigned axis)>;

/// Whether a range kernel's work-item exists, where the launch has rounded up the first `axes`.
llvm::Value* is_in_range(llvm::IRBuilderBase&, unsigned axes, value_by_axis global_id,
                         value_by_axis global_size);

/// The work-item's number in its group, in 32 bits.
llvm::Value* rank_in_group(llvm::IRBuilderBase&, value_by_axis local_id, value_by_axis local_size);

/// Lowers the builtins for memory, apart from `address_space`. Local memory is one block at `local`: the
/// variables, then what the launch sizes. That is null if the kernel uses none. `start` inserts ahead of
/// every use.
void lower_memory(kernel_module&, llvm::IRBuilderBase& start, llvm::Value* local);

/// Casts each pointer that is loaded from a parameter to `global_space` and back, from which LLVM's inference
/// learns where it points.
void mark_closure_pointers(llvm::Function&, unsigned global_space);

}  // namespace spoke::codegen
