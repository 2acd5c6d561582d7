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

bool stores_locally(const Instruction& instruction) {
  if (const auto* block = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction))
    return block->getDestAddressSpace() == shared_space;
  return llvm::isa<llvm::StoreInst>(instruction) &&
         llvm::getLoadStoreAddressSpace(&instruction) == shared_space;
}

bool loads_locally(const Instruction& instruction) {
  if (const auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(&instruction))
    return copy->getSourceAddressSpace() == shared_space;
  return llvm::isa<llvm::LoadInst>(instruction) &&
         llvm::getLoadStoreAddressSpace(&instruction) == shared_space;
}

void make_volatile(Instruction& access) {
  if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&access)) return load->setVolatile(true);
  if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&access)) return store->setVolatile(true);
  llvm::cast<llvm::MemIntrinsic>(access).setVolatile(llvm::ConstantInt::getTrue(access.getContext()));
}

using test = bool(const Instruction&);

/// Marks each end that a start reaches with no barrier between. `add_next` gives an instruction's neighbours.
void mark_reached(llvm::Function& function, test is_start, test is_end, const auto& add_next) {
  std::vector<Instruction*> waiting;
  for (Instruction& instruction : llvm::instructions(function)) {
    if (is_start(instruction)) waiting.push_back(&instruction);
  }
  llvm::DenseSet<const Instruction*> seen;
  while (!waiting.empty()) {
    Instruction& here = *waiting.back();
    waiting.pop_back();
    if (!seen.insert(&here).second || is_warp_barrier(here) ||
        calls(here, llvm::Intrinsic::nvvm_barrier_cta_sync_aligned_all))
      continue;
    if (is_end(here)) make_volatile(here);
    add_next(here, waiting);
  }
}

}  // namespace

void keep_warp_order(kernel_module& kernel) {
  for (llvm::Function& function : *kernel.module) {
    if (llvm::none_of(llvm::instructions(function), is_warp_barrier)) continue;
    mark_reached(function, stores_locally, loads_locally, [](Instruction& here, auto& next) {
      if (!here.isTerminator()) return next.push_back(here.getNextNode());
      for (llvm::BasicBlock* after : llvm::successors(&here)) next.push_back(&after->front());
    });
    mark_reached(function, loads_locally, stores_locally, [](Instruction& here, auto& next) {
      if (Instruction* before = here.getPrevNode()) return next.push_back(before);
      for (llvm::BasicBlock* before : llvm::predecessors(here.getParent())) next.push_back(&before->back());
    });
  }
}

}  // namespace spoke::codegen::ptx
