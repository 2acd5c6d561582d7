#pragma once

#include "codegen/core/kernel_module.hpp"

namespace spoke::codegen {

/// Makes the kernel's module.
void load(kernel_module& kernel);

/// Runs every step after that.
format::kernel_binary compile_loaded(kernel_module& kernel);

/// For `only_steps`, see kernel_module.
format::kernel_binary compile(const format::job& job, llvm::ArrayRef<std::string> only_steps = {});

}  // namespace spoke::codegen
