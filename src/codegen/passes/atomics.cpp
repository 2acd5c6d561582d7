#include "codegen/passes/atomics.hpp"

#include "codegen/core/builtins.hpp"
#include "codegen/core/functions.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

namespace spoke::codegen {
namespace {

using llvm::AtomicOrdering;
using llvm::AtomicRMWInst;
using llvm::CallInst;
using llvm::Value;

/// An operation that only reads cannot release, and one that only writes cannot acquire.
AtomicOrdering ordering_of(const CallInst& call, bool reads, bool writes) {
  // The order and the scope are the last two arguments.
  const order wanted = constant_argument<order>(call, call.arg_size() - 2).value_or(order::seq_cst);
  if (wanted == order::seq_cst) return AtomicOrdering::SequentiallyConsistent;
  const bool acquires = reads && (wanted == order::acquire || wanted == order::acq_rel);
  const bool releases = writes && (wanted == order::release || wanted == order::acq_rel);
  if (acquires) return releases ? AtomicOrdering::AcquireRelease : AtomicOrdering::Acquire;
  return releases ? AtomicOrdering::Release : AtomicOrdering::Monotonic;
}

AtomicRMWInst::BinOp update_of(atomic_op operation) {
  switch (operation) {
    case atomic_op::exchange: return AtomicRMWInst::Xchg;
    case atomic_op::add: return AtomicRMWInst::Add;
    case atomic_op::bit_and: return AtomicRMWInst::And;
    case atomic_op::bit_or: return AtomicRMWInst::Or;
    case atomic_op::bit_xor: return AtomicRMWInst::Xor;
    case atomic_op::signed_min: return AtomicRMWInst::Min;
    case atomic_op::signed_max: return AtomicRMWInst::Max;
    case atomic_op::unsigned_min: return AtomicRMWInst::UMin;
    case atomic_op::unsigned_max: return AtomicRMWInst::UMax;
    case atomic_op::float_add: return AtomicRMWInst::FAdd;
    case atomic_op::float_min: return AtomicRMWInst::FMin;
    case atomic_op::float_max: return AtomicRMWInst::FMax;
    default: refuse("a kernel uses an atomic operation that does not exist");
  }
}

Value* atomic(llvm::IRBuilder<>& builder, const CallInst& call, llvm::SyncScope::ID reach) {
  Value* address = call.getArgOperand(1);
  Value* operand = call.getArgOperand(2);
  llvm::Type* type = call.getType();
  const llvm::Align alignment(type->getIntegerBitWidth() / 8);

  const auto operation = operation_of<atomic_op>(call);
  if (operation == atomic_op::load) {
    llvm::LoadInst* load = builder.CreateAlignedLoad(type, address, alignment);
    load->setAtomic(ordering_of(call, true, false), reach);
    return load;
  }
  if (operation == atomic_op::store) {
    builder.CreateAlignedStore(operand, address, alignment)->setAtomic(ordering_of(call, false, true), reach);
    return operand;
  }
  const AtomicRMWInst::BinOp update = update_of(operation);
  if (AtomicRMWInst::isFPOperation(update)) {
    operand = builder.CreateBitCast(operand, alignment == 4 ? builder.getFloatTy() : builder.getDoubleTy());
  }
  return builder.CreateBitCast(
      builder.CreateAtomicRMW(update, address, operand, alignment, ordering_of(call, true, true), reach),
      type);
}

Value* compare_exchange(llvm::IRBuilder<>& builder, const CallInst& call, llvm::SyncScope::ID reach) {
  Value* outcome =
      builder.CreateAtomicCmpXchg(call.getArgOperand(0), call.getArgOperand(1), call.getArgOperand(2), {},
                                  ordering_of(call, true, true), ordering_of(call, true, false), reach);
  return builder.CreateExtractValue(outcome, 0);
}

Value* fence(llvm::IRBuilder<>& builder, const CallInst& call, llvm::SyncScope::ID reach) {
  const AtomicOrdering ordering = ordering_of(call, true, true);
  return ordering == AtomicOrdering::Monotonic ? nullptr : builder.CreateFence(ordering, reach);
}

/// Null for any other instruction.
decltype(&atomic) lowering_of(const llvm::Instruction& instruction) {
  const std::optional<builtin> which = builtin_of(instruction);
  if (which == builtin::atomic32 || which == builtin::atomic64) return atomic;
  if (which == builtin::compare_exchange32 || which == builtin::compare_exchange64) return compare_exchange;
  return which == builtin::fence ? fence : nullptr;
}

}  // namespace

void relax_atomics(kernel_module& kernel) {
  for (llvm::Instruction* instruction : all_instructions(*kernel.module)) {
    if (!lowering_of(*instruction)) continue;
    auto& call = llvm::cast<CallInst>(*instruction);
    if (ordering_of(call, true, true) == AtomicOrdering::Monotonic)
      call.setOnlyAccessesInaccessibleMemOrArgMem();
  }
  for (llvm::Function* function : functions_reaching(*kernel.module, listens)) {
    if (is_kept(*function)) function->addFnAttr(listening_attribute);
  }
}

void lower_atomic_builtins(llvm::Function& function,
                           llvm::function_ref<llvm::SyncScope::ID(scope)> name_scope) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    const auto lower = lowering_of(instruction);
    if (!lower) continue;
    auto& call = llvm::cast<CallInst>(instruction);
    llvm::IRBuilder<> builder(&call);
    const scope reach = constant_argument<scope>(call, call.arg_size() - 1).value_or(scope::system);
    Value* result = lower(builder, call, name_scope(reach));
    if (!call.use_empty()) call.replaceAllUsesWith(result);
    call.eraseFromParent();
  }
}

bool listens(const llvm::Instruction& instruction) {
  if (const llvm::Function* callee = kept_callee(instruction))
    return callee->hasFnAttribute(listening_attribute);
  return !instruction.use_empty() &&
         (instruction.isAtomic() || instruction.isVolatile() || lowering_of(instruction) != nullptr);
}

void make_plain(llvm::Instruction& access) {
  if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&access)) return load->setAtomic(AtomicOrdering::NotAtomic);
  if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&access))
    return store->setAtomic(AtomicOrdering::NotAtomic);
  if (auto* update = llvm::dyn_cast<AtomicRMWInst>(&access)) {
    llvm::lowerAtomicRMWInst(update);
  } else {
    llvm::lowerAtomicCmpXchgInst(llvm::cast<llvm::AtomicCmpXchgInst>(&access));
  }
}

}  // namespace spoke::codegen
