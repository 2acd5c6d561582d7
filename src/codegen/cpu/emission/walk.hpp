// Builds the loops that take a thread through its share of a launch, with the regions inside them.
#pragma once

#include "codegen/cpu/planning/plan.hpp"

namespace spoke::codegen::cpu {

/// Adds the exported format::cpu_entry, and returns the function that does its work. That function still
/// calls the regions that stay scalar.
llvm::Function* emit_walk(kernel_module& kernel, const item_space& space, llvm::ArrayRef<region_plan> plans,
                          std::uint64_t state_bytes, processor& cpu);

/// How many work-items one call of that function runs.
llvm::Value* work_items_of(llvm::IRBuilderBase& builder, llvm::Function& walk, const item_space& space);

}  // namespace spoke::codegen::cpu
