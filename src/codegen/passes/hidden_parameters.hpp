// Kept functions get what only the entry knows through extra parameters, so targets lower it in one place.
#pragma once

#include "codegen/core/functions.hpp"
#include "codegen/core/kernel_module.hpp"

#include <llvm/IR/IRBuilder.h>

namespace spoke::codegen {

/// Adds a last parameter to each function, bar the entry, that reaches an instruction which `needs` it. The
/// entry passes what `make` builds before each call. `use` then gets each function that has the parameter.
void add_hidden_parameter(kernel_module&, llvm::Type*,
                          llvm::function_ref<bool(const llvm::Instruction&)> needs,
                          llvm::function_ref<llvm::Value*(llvm::IRBuilder<>&)> make,
                          llvm::function_ref<void(llvm::Function&)> use);

/// Does so for positions, the launch's memories, and variables in local or device memory.
void pass_context(kernel_module&);

}  // namespace spoke::codegen
