#include "codegen/ptx/synchronisation.hpp"

#include "codegen/core/builtins.hpp"
#include "codegen/core/targets.hpp"
#include "codegen/passes/atomics.hpp"
#include "codegen/passes/launch_geometry.hpp"
#include "codegen/ptx/machine.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

namespace spoke::codegen::ptx {
namespace {

using llvm::AtomicOrdering;
using llvm::AtomicRMWInst;
using llvm::CallInst;
using llvm::Value;
using builder_type = llvm::IRBuilder<>;
namespace intrinsic = llvm::Intrinsic;

/// The part of its warp that a sub-group takes, which is usually all.
struct warp_part {
  std::uint32_t width;

  Value* first_lane(builder_type& builder) const {
    if (width == warp_size) return builder.getInt32(0);
    return builder.CreateAnd(builder.CreateIntrinsic(intrinsic::nvvm_read_ptx_sreg_laneid, {}), ~(width - 1));
  }
  /// From a mask of the sub-group's lanes to one of the warp's.
  Value* in_warp(builder_type& builder, Value* lanes) const {
    return builder.CreateShl(builder.CreateTrunc(lanes, builder.getInt32Ty()), first_lane(builder));
  }
  /// PTX waits only for those of the named lanes that exist, so this also serves a partial sub-group.
  Value* everyone(builder_type& builder) const {
    return in_warp(builder, builder.getInt32(~0U >> (warp_size - width)));
  }
  /// The operand that keeps a shuffle inside the part.
  std::uint32_t shuffle_bounds() const { return (warp_size - width) << 8 | (warp_size - 1); }
};

llvm::SyncScope::ID name_scope(llvm::LLVMContext& context, scope reach) {
  if (reach == scope::system) return llvm::SyncScope::System;
  return context.getOrInsertSyncScopeID(reach == scope::device ? "device" : "block");
}

/// A barrier orders memory among those that wait at it. A wider scope takes fences as well.
void lower_barrier(llvm::Module& module, builtin which, scope implied, intrinsic::ID barrier,
                   llvm::function_ref<Value*(builder_type&)> operand) {
  replace_calls(module, which, [&](builder_type& builder, CallInst& call) {
    const scope reach = constant_argument<scope>(call, 0).value_or(scope::system);
    if (reach > implied) builder.CreateFence(AtomicOrdering::Release, name_scope(module.getContext(), reach));
    builder.CreateIntrinsic(barrier, {operand(builder)});
    if (reach > implied) builder.CreateFence(AtomicOrdering::Acquire, name_scope(module.getContext(), reach));
    return nullptr;
  });
}

Value* shuffle_word(builder_type& builder, Value* word, Value* from_lane, Value* members, warp_part part) {
  using namespace llvm::PatternMatch;
  Value* lane = nullptr;
  llvm::ConstantInt* distance = nullptr;
  const bool butterfly = match(from_lane, m_Xor(m_Value(lane), m_ConstantInt(distance))) &&
                         builtin_of(*lane) == builtin::sub_group_lane;
  return builder.CreateIntrinsic(
      butterfly ? intrinsic::nvvm_shfl_sync_bfly_i32 : intrinsic::nvvm_shfl_sync_idx_i32,
      {members, word, butterfly ? distance : from_lane, builder.getInt32(part.shuffle_bounds())});
}

/// PTX's name for the operation, or empty if LLVM makes a compare-and-swap loop of it.
std::string ptx_operation(const AtomicRMWInst& update) {
  const unsigned bits = update.getType()->getPrimitiveSizeInBits();
  const auto sized = [bits](const char* name) {
    return bits == 32 || bits == 64 ? name + std::to_string(bits) : "";
  };
  switch (update.getOperation()) {
    case AtomicRMWInst::Xchg: return sized("exch.b");
    case AtomicRMWInst::Add:
    case AtomicRMWInst::Sub: return sized("add.u");
    case AtomicRMWInst::And: return sized("and.b");
    case AtomicRMWInst::Or: return sized("or.b");
    case AtomicRMWInst::Xor: return sized("xor.b");
    case AtomicRMWInst::Min: return sized("min.s");
    case AtomicRMWInst::Max: return sized("max.s");
    case AtomicRMWInst::UMin: return sized("min.u");
    case AtomicRMWInst::UMax: return sized("max.u");
    case AtomicRMWInst::FAdd: return sized("add.f");
    default: return "";
  }
}

/// LLVM 22 writes every `atom` as relaxed and of device scope, whatever the instruction asks.
void keep_order_and_scope(AtomicRMWInst& update) {
  const AtomicOrdering ordering = update.getOrdering();
  const llvm::SyncScope::ID reach = update.getSyncScopeID();
  update.setOrdering(AtomicOrdering::Monotonic);
  if (llvm::isAcquireOrStronger(ordering))
    builder_type(update.getNextNode()).CreateFence(AtomicOrdering::Acquire, reach);
  builder_type builder(&update);
  if (llvm::isReleaseOrStronger(ordering)) {
    builder.CreateFence(
        ordering == AtomicOrdering::SequentiallyConsistent ? ordering : AtomicOrdering::Release, reach);
  }

  const std::string operation = ptx_operation(update);
  const Value* object = llvm::getUnderlyingObject(update.getPointerOperand(), 0);
  const bool host_can_see =
      object->getType()->getPointerAddressSpace() != shared_space && !llvm::isa<llvm::AllocaInst>(object);
  if (reach != llvm::SyncScope::System || !host_can_see || operation.empty()) return;
  llvm::Type* bits = builder.getIntNTy(update.getType()->getPrimitiveSizeInBits());
  Value* operand = builder.CreateBitCast(update.getValOperand(), bits);
  if (update.getOperation() == AtomicRMWInst::Sub) operand = builder.CreateNeg(operand);
  Value* address = builder.CreateAddrSpaceCast(update.getPointerOperand(), builder.getPtrTy());
  auto* instruction =
      llvm::InlineAsm::get(llvm::FunctionType::get(bits, {address->getType(), bits}, false),
                           "atom.sys." + operation + " $0, [$1], $2;",
                           bits->isIntegerTy(32) ? "=r,l,r,~{memory}" : "=l,l,l,~{memory}", true);
  update.replaceAllUsesWith(
      builder.CreateBitCast(builder.CreateCall(instruction, {address, operand}), update.getType()));
  update.eraseFromParent();
}

bool is_relaxed_extreme(const AtomicRMWInst& update) {
  return llvm::is_contained({AtomicRMWInst::FMin, AtomicRMWInst::FMax}, update.getOperation()) &&
         update.getOrdering() == AtomicOrdering::Monotonic &&
         (update.getType()->isFloatTy() || update.getType()->isDoubleTy());
}

/// PTX has no such instruction. In LLVM's loop every thread must win a compare-and-swap, though few have a
/// new extreme to store.
void swap_only_to_change(AtomicRMWInst& update) {
  llvm::BasicBlock* before = update.getParent();
  llvm::BasicBlock* after = before->splitBasicBlock(&update);
  llvm::BasicBlock* compare = llvm::BasicBlock::Create(update.getContext(), "", before->getParent(), after);
  llvm::BasicBlock* swap = llvm::BasicBlock::Create(update.getContext(), "", before->getParent(), after);
  before->getTerminator()->setSuccessor(0, compare);

  builder_type builder(before->getTerminator());
  llvm::Type* bits = builder.getIntNTy(update.getType()->getPrimitiveSizeInBits());
  llvm::LoadInst* first = builder.CreateAlignedLoad(bits, update.getPointerOperand(), update.getAlign());
  first->setAtomic(AtomicOrdering::Monotonic, update.getSyncScopeID());

  builder.SetInsertPoint(compare);
  llvm::PHINode* seen = builder.CreatePHI(bits, 2);
  Value* old = builder.CreateBitCast(seen, update.getType());
  Value* wanted = builder.CreateBitCast(
      llvm::buildAtomicRMWValue(update.getOperation(), builder, old, update.getValOperand()), bits);
  builder.CreateCondBr(builder.CreateICmpEQ(wanted, seen), after, swap);

  builder.SetInsertPoint(swap);
  Value* outcome = builder.CreateAtomicCmpXchg(update.getPointerOperand(), seen, wanted, update.getAlign(),
                                               AtomicOrdering::Monotonic, AtomicOrdering::Monotonic,
                                               update.getSyncScopeID());
  seen->addIncoming(first, before);
  seen->addIncoming(builder.CreateExtractValue(outcome, 0), swap);
  builder.CreateCondBr(builder.CreateExtractValue(outcome, 1), after, compare);
  update.replaceAllUsesWith(old);
  update.eraseFromParent();
}

/// Before sm_70, PTX has no ordered loads and stores.
void order_with_fences(llvm::Instruction& access) {
  auto* load = llvm::dyn_cast<llvm::LoadInst>(&access);
  auto* store = llvm::dyn_cast<llvm::StoreInst>(&access);
  if (!load && !store) return;
  if (!llvm::isStrongerThanMonotonic(load ? load->getOrdering() : store->getOrdering())) return;
  load ? load->setOrdering(AtomicOrdering::Monotonic) : store->setOrdering(AtomicOrdering::Monotonic);
  for (llvm::Instruction* before : {&access, access.getNextNode()}) {
    builder_type(before).CreateFence(AtomicOrdering::AcquireRelease, *llvm::getAtomicSyncScopeID(&access));
  }
}

}  // namespace

void lower_collectives(kernel_module& kernel) {
  llvm::Module& module = *kernel.module;
  const warp_part part{known_sub_group_width(kernel.job)};
  lower_barrier(module, builtin::group_barrier, scope::work_group,
                intrinsic::nvvm_barrier_cta_sync_aligned_all,
                [](builder_type& builder) { return builder.getInt32(0); });
  lower_barrier(module, builtin::sub_group_barrier, scope::sub_group, intrinsic::nvvm_bar_warp_sync,
                [&](builder_type& builder) { return part.everyone(builder); });

  replace_calls(module, builtin::shuffle32, [&](builder_type& builder, CallInst& call) {
    return shuffle_word(builder, call.getArgOperand(0), call.getArgOperand(1), part.everyone(builder), part);
  });
  replace_calls(module, builtin::segment_shuffle, [&](builder_type& builder, CallInst& call) {
    Value* members = call.getArgOperand(2) == builder.getInt64(0)
                         ? builder.CreateIntrinsic(intrinsic::nvvm_activemask, {})
                         : part.in_warp(builder, call.getArgOperand(2));
    return shuffle_word(builder, call.getArgOperand(0), call.getArgOperand(1), members, part);
  });
  replace_calls(module, builtin::segment_barrier, [&](builder_type& builder, CallInst& call) {
    return builder.CreateIntrinsic(intrinsic::nvvm_bar_warp_sync,
                                   {part.in_warp(builder, call.getArgOperand(0))});
  });
  replace_calls(module, builtin::shuffle64, [&](builder_type& builder, CallInst& call) {
    Value* words =
        builder.CreateBitCast(call.getArgOperand(0), llvm::FixedVectorType::get(builder.getInt32Ty(), 2));
    for (const unsigned half : {0, 1}) {
      Value* word = shuffle_word(builder, builder.CreateExtractElement(words, half), call.getArgOperand(1),
                                 part.everyone(builder), part);
      words = builder.CreateInsertElement(words, word, half);
    }
    return builder.CreateBitCast(words, call.getType());
  });
  replace_calls(module, builtin::ballot64, [&](builder_type& builder, CallInst& call) {
    Value* members = part.everyone(builder);
    Value* votes =
        builder.CreateIntrinsic(intrinsic::nvvm_vote_ballot_sync, {members, call.getArgOperand(0)});
    return builder.CreateZExt(builder.CreateLShr(builder.CreateAnd(votes, members), part.first_lane(builder)),
                              call.getType());
  });
}

void lower_atomics(kernel_module& kernel) {
  const bool has_ordered_accesses = architecture_of(kernel.job.target) >= 70;
  for (llvm::Function& function : *kernel.module) {
    lower_atomic_builtins(function, [&](scope reach) { return name_scope(kernel.context, reach); });
    for (llvm::Instruction* instruction :
         llvm::to_vector(llvm::make_pointer_range(llvm::instructions(function)))) {
      if (auto* update = llvm::dyn_cast<AtomicRMWInst>(instruction)) {
        is_relaxed_extreme(*update) ? swap_only_to_change(*update) : keep_order_and_scope(*update);
      } else if (!has_ordered_accesses) {
        order_with_fences(*instruction);
      }
    }
  }
}

void drop_private_atomics(kernel_module& kernel) {
  for (llvm::Function& function : *kernel.module) {
    for (llvm::Instruction& access : llvm::make_early_inc_range(llvm::instructions(function))) {
      if (const auto* fence = llvm::dyn_cast<llvm::FenceInst>(&access)) {
        if (fence->getSyncScopeID() == llvm::SyncScope::SingleThread) access.eraseFromParent();
      } else if (access.isAtomic()) {
        llvm::SmallVector<const Value*> objects;
        llvm::getUnderlyingObjects(access.getOperand(llvm::isa<llvm::StoreInst>(access) ? 1 : 0), objects,
                                   nullptr, 0);
        if (llvm::all_of(objects, llvm::IsaPred<llvm::AllocaInst>)) make_plain(access);
      }
    }
  }
}

}  // namespace spoke::codegen::ptx
