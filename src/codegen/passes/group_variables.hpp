#pragma once

#include "codegen/core/kernel_module.hpp"

namespace spoke::codegen {

/// An uninitialised variable in local memory.
llvm::GlobalVariable* create_local_variable(llvm::Module&, std::uint64_t bytes, llvm::Align);

/// Gives each call to __spoke_group_variable its own variable. It runs after inlining and before any code is
/// copied or merged, so there is one for each place in the source and each path of calls that leads there.
void create_group_variables(kernel_module&);

}  // namespace spoke::codegen
