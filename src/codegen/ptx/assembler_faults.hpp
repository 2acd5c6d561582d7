// Rewrites the instructions that NVIDIA's assembler is known to translate wrongly.
#pragma once

#include "codegen/core/kernel_module.hpp"

#include <string>

namespace spoke::codegen::ptx {

/// Converts integers of more than 32 bits to `float` by way of 32. No optimisation may follow.
void split_wide_conversions(kernel_module&);

/// Returns PTX with the same meaning. It works on text because these instructions arise only when LLVM
/// selects them: truncations fold into stores, and comparisons into choices, minima and maxima.
std::string avoid_assembler_faults(llvm::StringRef ptx);

}  // namespace spoke::codegen::ptx
