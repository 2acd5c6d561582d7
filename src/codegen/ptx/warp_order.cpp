#include "codegen/ptx/warp_order.hpp"

#include "codegen/ptx/machine.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>

namespace spoke::codegen::ptx {
namespace {

using llvm::Instruction;

bool calls(const Instruction& instruction, llvm::Intrinsic::ID which) {
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  return call != nullptr && call->getIntrinsicID() == which;
}

bool is_warp_barrier(const Instruction& instruction) {
  return calls(instruction, llvm::Intrinsic::nvvm_bar_warp_sync);
}

template <typename Access>
bool is_local(const Instruction& instruction) {
  return llvm::isa<Access>(instruction) && llvm::getLoadStoreAddressSpace(&instruction) == shared_space;
}

/// Marks each `To` that a `From` reaches with no barrier between. `add_next` gives an instruction's
/// neighbours.
template <typename From, typename To>
void mark_reached(llvm::Function& function, const auto& add_next) {
  std::vector<Instruction*> waiting;
  for (Instruction& instruction : llvm::instructions(function)) {
    if (is_local<From>(instruction)) waiting.push_back(&instruction);
  }
  llvm::DenseSet<const Instruction*> seen;
  while (!waiting.empty()) {
    Instruction& here = *waiting.back();
    waiting.pop_back();
    if (!seen.insert(&here).second || is_warp_barrier(here) ||
        calls(here, llvm::Intrinsic::nvvm_barrier_cta_sync_aligned_all))
      continue;
    if (is_local<To>(here)) llvm::cast<To>(here).setVolatile(true);
    add_next(here, waiting);
  }
}

}  // namespace

void keep_warp_order(kernel_module& kernel) {
  for (llvm::Function& function : *kernel.module) {
    if (llvm::none_of(llvm::instructions(function), is_warp_barrier)) continue;
    mark_reached<llvm::StoreInst, llvm::LoadInst>(function, [](Instruction& here, auto& next) {
      if (!here.isTerminator()) return next.push_back(here.getNextNode());
      for (llvm::BasicBlock* after : llvm::successors(&here)) next.push_back(&after->front());
    });
    mark_reached<llvm::LoadInst, llvm::StoreInst>(function, [](Instruction& here, auto& next) {
      if (Instruction* before = here.getPrevNode()) return next.push_back(before);
      for (llvm::BasicBlock* before : llvm::predecessors(here.getParent())) next.push_back(&before->back());
    });
  }
}

}  // namespace spoke::codegen::ptx
