#include "codegen/ptx/combine_atomics.hpp"

#include "codegen/core/functions.hpp"
#include "codegen/core/targets.hpp"
#include "codegen/ptx/lockstep.hpp"
#include "codegen/ptx/machine.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace spoke::codegen::ptx {
namespace {

using llvm::AtomicRMWInst;
using llvm::Instruction;
using llvm::Value;
namespace intrinsic = llvm::Intrinsic;

constexpr std::uint32_t whole_warp = ~0U;

bool is_plain_addition(const AtomicRMWInst& update) {
  return update.getOperation() == AtomicRMWInst::FAdd && update.use_empty() &&
         update.getOrdering() == llvm::AtomicOrdering::Monotonic &&
         (update.getType()->isFloatTy() || update.getType()->isDoubleTy());
}

bool tells_lanes_apart(const Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  return instruction.isAtomic() || (call && llvm::is_contained({intrinsic::nvvm_read_ptx_sreg_tid_x,
                                                                intrinsic::nvvm_read_ptx_sreg_laneid},
                                                               call->getIntrinsicID()));
}

Value* sum_over_warp(llvm::IRBuilder<>& builder, Value* sum) {
  auto* words = llvm::FixedVectorType::get(builder.getInt32Ty(), sum->getType()->getScalarSizeInBits() / 32);
  for (unsigned distance = warp_size / 2; distance != 0; distance /= 2) {
    Value* other = builder.CreateBitCast(sum, words);
    for (unsigned word = 0; word < words->getNumElements(); ++word) {
      Value* moved =
          builder.CreateIntrinsic(intrinsic::nvvm_shfl_sync_bfly_i32,
                                  {builder.getInt32(whole_warp), builder.CreateExtractElement(other, word),
                                   builder.getInt32(distance), builder.getInt32(warp_size - 1)});
      other = builder.CreateInsertElement(other, moved, word);
    }
    sum = builder.CreateFAdd(sum, builder.CreateBitCast(other, sum->getType()));
  }
  return sum;
}

void combine(AtomicRMWInst& update) {
  llvm::IRBuilder<> builder(&update);
  // Threads that are here together may be in different trips of a loop, so their addresses are compared.
  Value* present = builder.CreateIntrinsic(intrinsic::nvvm_activemask, {});
  Value* address = builder.CreatePtrToInt(update.getPointerOperand(), builder.getInt64Ty());
  Value* agreeing = builder.CreateExtractValue(
      builder.CreateIntrinsic(intrinsic::nvvm_match_all_sync_i64p, {present, address}), 0);
  Instruction* together = nullptr;
  Instruction* apart = nullptr;
  llvm::SplitBlockAndInsertIfThenElse(builder.CreateICmpEQ(agreeing, builder.getInt32(whole_warp)),
                                      update.getIterator(), &together, &apart);
  update.moveBefore(apart->getIterator());

  builder.SetInsertPoint(together);
  auto* one_for_all = llvm::cast<AtomicRMWInst>(update.clone());
  one_for_all->setOperand(1, sum_over_warp(builder, update.getValOperand()));
  Value* is_first = builder.CreateIsNull(builder.CreateIntrinsic(intrinsic::nvvm_read_ptx_sreg_laneid, {}));
  one_for_all->insertBefore(
      llvm::SplitBlockAndInsertIfThen(is_first, together->getIterator(), false)->getIterator());
}

}  // namespace

void combine_atomics(kernel_module& kernel) {
  if (architecture_of(kernel.job.target) < 70) return;
  for (llvm::Function* function : defined_functions(*kernel.module)) {
    std::vector<AtomicRMWInst*> updates;
    for (Instruction& instruction : llvm::instructions(*function)) {
      auto* update = llvm::dyn_cast<AtomicRMWInst>(&instruction);
      if (update && is_plain_addition(*update)) updates.push_back(update);
    }
    // A kept function's arguments could be anything.
    if (updates.empty() || !function->hasKernelCallingConv()) continue;
    const instruction_set varying = spread(*function, tells_lanes_apart);
    for (AtomicRMWInst* update : updates) {
      if (!varying.contains(llvm::dyn_cast<Instruction>(update->getPointerOperand()))) combine(*update);
    }
  }
}

}  // namespace spoke::codegen::ptx
