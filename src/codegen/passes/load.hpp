#pragma once

#include "codegen/core/kernel_module.hpp"

namespace spoke::codegen {

/// Reads what the kernel reaches from the job's units, and nothing else: a unit may hold hundreds of kernels.
/// Leaves `module` and `entry` set, and every other definition internal.
void load_kernel(kernel_module&);

/// Defines those of the module's declarations that a bitcode file can, as internal symbols, with all they
/// reach.
void link_library(kernel_module&, const std::string& path);

}  // namespace spoke::codegen
