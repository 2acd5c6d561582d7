// What the SPIR-V target's steps share.
#pragma once

#include "codegen/core/kernel_module.hpp"

#include <llvm/IR/IRBuilder.h>

#include <vector>

namespace spoke::codegen::spirv {

using builder_type = llvm::IRBuilder<>;

// LLVM's numbers for SPIR-V's storage classes. Until `assign_address_spaces`, 0 stands for any memory.
inline constexpr unsigned private_space = 0;
inline constexpr unsigned global_space = 1;
inline constexpr unsigned local_space = 3;
inline constexpr unsigned generic_space = 4;

/// Calls the function from which the back end makes the SPIR-V instruction or built-in variable `name`. A
/// pointer argument points to the type `pointee`.
llvm::CallInst* instruction(builder_type&, const llvm::Twine& name, llvm::Type* result,
                            llvm::ArrayRef<llvm::Value*> arguments, llvm::Type* pointee = nullptr);

/// The same for an instruction that touches no memory.
llvm::CallInst* pure_instruction(builder_type&, const llvm::Twine& name, llvm::Type* result,
                                 llvm::ArrayRef<llvm::Value*> arguments);

/// Loads a field of format::spirv_parameters.
llvm::Value* load_parameter(builder_type&, llvm::Type*, std::size_t offset);

/// The kernel's instructions as they are now, each after those that it uses unless it is a phi.
std::vector<llvm::Instruction*> instructions_in_order(const kernel_module&);

/// Replaces each instruction for which `lower`, building in front of it, returns a value.
void rewrite(kernel_module&, llvm::function_ref<llvm::Value*(builder_type&, llvm::Instruction&)> lower);

}  // namespace spoke::codegen::spirv
