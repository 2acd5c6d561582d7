#pragma once

#include "codegen/core/kernel_module.hpp"

namespace spoke::codegen {

/// Runs every step after `load`.
format::kernel_binary compile_loaded(kernel_module& kernel);

/// For `only_steps`, see kernel_module.
format::kernel_binary compile(const format::job& job, llvm::ArrayRef<std::string> only_steps = {});

}  // namespace spoke::codegen
