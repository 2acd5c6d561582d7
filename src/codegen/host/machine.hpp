// The x86-64 or Arm machine that CPU kernels are compiled for.
#pragma once

#include "codegen/core/kernel_module.hpp"

#include <llvm/Support/CodeGen.h>

#include <memory>

namespace llvm {
class Function;
class Module;
class TargetMachine;
}  // namespace llvm

namespace spoke::codegen::host {

/// The processor `native` stands for this CPU with the features that it has.
std::unique_ptr<llvm::TargetMachine> create_machine(const format::target& target,
                                                    llvm::CodeGenOptLevel level);

/// Gives the module the machine's triple and data layout, and every function in it the machine's processor.
void retarget(llvm::Module& module, const llvm::TargetMachine& machine);

/// What the kernel requires, or else `usual`. Refuses a width that no host code can have.
std::uint32_t sub_group_width_of(const kernel_module& kernel, std::uint32_t usual);

/// The most that a function's frame can take: it assumes that every value is spilled to a slot of its own.
std::uint64_t frame_bound(const llvm::Function& function);

}  // namespace spoke::codegen::host
