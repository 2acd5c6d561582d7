// The NVIDIA GPU that PTX is written for.
#pragma once

#include "codegen/core/kernel_module.hpp"

#include <llvm/IR/Instructions.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Support/FormatVariadic.h>

#include <memory>

namespace spoke::codegen::ptx {

enum address_space_number : unsigned { global_space = 1, shared_space = 3 };

/// Whether it is a barrier, a shuffle or a vote.
inline bool is_convergent(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  return call && call->isConvergent();
}

/// ptxas then keeps to the registers that let a block of this size start.
inline void require_block(llvm::Function& entry, const std::array<std::uint32_t, 3>& size) {
  entry.addFnAttr("nvvm.reqntid", llvm::formatv("{0},{1},{2}", size[0], size[1], size[2]).str());
}

/// The newest architecture and ISA that LLVM knows and the target takes. PTX runs on every later
/// architecture.
std::unique_ptr<llvm::TargetMachine> create_machine(const format::target&);

/// Gives the module the machine's triple and layout, and of debug information keeps the lines. Refuses what
/// only x86 has.
void retarget(kernel_module&, const llvm::TargetMachine&);

/// 90 for sm_90.
unsigned architecture_of(const format::target&);

/// The PTX version that the code will have, such as 78.
unsigned isa_version_of(const format::target&);

/// What reads a thread's place in its block, and the block's size, by axis.
inline constexpr llvm::Intrinsic::ID thread_index[] = {llvm::Intrinsic::nvvm_read_ptx_sreg_tid_x,
                                                       llvm::Intrinsic::nvvm_read_ptx_sreg_tid_y,
                                                       llvm::Intrinsic::nvvm_read_ptx_sreg_tid_z};
inline constexpr llvm::Intrinsic::ID thread_count[] = {llvm::Intrinsic::nvvm_read_ptx_sreg_ntid_x,
                                                       llvm::Intrinsic::nvvm_read_ptx_sreg_ntid_y,
                                                       llvm::Intrinsic::nvvm_read_ptx_sreg_ntid_z};

/// The shared memory that a launch asks for.
llvm::GlobalVariable* declare_shared_memory(llvm::Module&);

}  // namespace spoke::codegen::ptx
