// Turns a kernel into format::reference_kernel::run_item, which asks its work_item for everything.
#pragma once

#include "codegen/core/kernel_module.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/Support/CodeGen.h>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace spoke::codegen::reference {

/// Loads the member at `offset` of the structure at `base`.
llvm::Value* load_member(llvm::IRBuilder<>& builder, llvm::Type* type, llvm::Value* base, std::size_t offset);

/// Gives the entry function its second parameter, a pointer to a format::work_item.
void add_work_item_parameter(kernel_module& kernel);

/// The calls that wait for other work-items. A call's position here is its `site`.
std::vector<llvm::CallInst*> meeting_sites(const kernel_module& kernel);

/// Leaves no builtin and no local variable, and fills in the facts about local memory and sub-groups.
/// Local variables start at multiples of `local_spacing`.
void lower_builtins(kernel_module& kernel, std::uint32_t default_sub_group_width, std::size_t local_spacing);

/// Exports the entry function as a format::reference_kernel with a cpu_entry, and links it.
format::kernel_binary link_kernel(kernel_module& kernel, std::uint64_t meeting_site_count,
                                  llvm::CodeGenOptLevel level);

}  // namespace spoke::codegen::reference
