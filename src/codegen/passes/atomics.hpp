#pragma once

#include <spoke/builtins.hpp>

#include "codegen/core/kernel_module.hpp"

namespace spoke::codegen {

/// Lets other memory accesses move across relaxed atomics, and marks the kept functions that listen. Assumes
/// that constant arguments are folded.
void relax_atomics(kernel_module&);

/// For targets: turns the atomic and fence builtins into LLVM's instructions, with the target's own scopes.
void lower_atomic_builtins(llvm::Function&, llvm::function_ref<llvm::SyncScope::ID(scope)> name_scope);

/// Turns one of LLVM's atomic accesses into ordinary ones, and may erase it. Neither PTX nor OpenCL has
/// atomics on a work-item's own variables, and nobody else can see those.
void make_plain(llvm::Instruction& access);

/// Whether the instruction may show a work-item what another, or the host, has done meanwhile. It takes both
/// the builtins and what they are lowered to.
bool listens(const llvm::Instruction&);

}  // namespace spoke::codegen
