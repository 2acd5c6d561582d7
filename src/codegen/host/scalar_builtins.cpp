#include "codegen/host/scalar_builtins.hpp"

#include "codegen/builtins.hpp"
#include "codegen/errors.hpp"

#include <spoke/builtins.hpp>

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace spoke::codegen::host {
namespace {

using llvm::AtomicOrdering;
using llvm::AtomicRMWInst;
using llvm::CallInst;
using llvm::Value;

template <typename Enum>
Enum operation_of(const CallInst& call) {
  const auto operation = constant_argument<Enum>(call, 0);
  if (!operation) {
    refuse("the first argument of " + call.getCalledFunction()->getName() +
           " must be a compile-time constant");
  }
  return *operation;
}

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

Value* atomic(llvm::IRBuilder<>& builder, const CallInst& call) {
  Value* address = call.getArgOperand(1);
  Value* operand = call.getArgOperand(2);
  llvm::Type* type = call.getType();
  const llvm::Align alignment(type->getIntegerBitWidth() / 8);

  const auto operation = operation_of<atomic_op>(call);
  if (operation == atomic_op::load) {
    llvm::LoadInst* load = builder.CreateAlignedLoad(type, address, alignment);
    load->setAtomic(ordering_of(call, true, false));
    return load;
  }
  if (operation == atomic_op::store) {
    builder.CreateAlignedStore(operand, address, alignment)->setAtomic(ordering_of(call, false, true));
    return operand;
  }
  const AtomicRMWInst::BinOp update = update_of(operation);
  if (AtomicRMWInst::isFPOperation(update)) {
    operand = builder.CreateBitCast(operand, alignment == 4 ? builder.getFloatTy() : builder.getDoubleTy());
  }
  return builder.CreateBitCast(
      builder.CreateAtomicRMW(update, address, operand, alignment, ordering_of(call, true, true)), type);
}

Value* compare_exchange(llvm::IRBuilder<>& builder, const CallInst& call) {
  Value* outcome =
      builder.CreateAtomicCmpXchg(call.getArgOperand(0), call.getArgOperand(1), call.getArgOperand(2), {},
                                  ordering_of(call, true, true), ordering_of(call, true, false));
  return builder.CreateExtractValue(outcome, 0);
}

Value* fence(llvm::IRBuilder<>& builder, const CallInst& call) {
  const AtomicOrdering ordering = ordering_of(call, true, true);
  if (ordering == AtomicOrdering::Monotonic) return builder.CreateIntrinsic(llvm::Intrinsic::donothing, {});
  const bool one_thread = constant_argument<scope>(call, 1).value_or(scope::system) <= scope::work_group;
  return builder.CreateFence(ordering, one_thread ? llvm::SyncScope::SingleThread : llvm::SyncScope::System);
}

Value* reciprocal(llvm::IRBuilder<>& builder, Value* x) {
  return builder.CreateFDiv(llvm::ConstantFP::get(x->getType(), 1), x);
}

Value* reciprocal_root(llvm::IRBuilder<>& builder, Value* x) {
  return reciprocal(builder, builder.CreateUnaryIntrinsic(llvm::Intrinsic::sqrt, x));
}

Value* native(llvm::IRBuilder<>& builder, const CallInst& call) {
  Value* x = call.getArgOperand(1);
  switch (operation_of<native_op>(call)) {
    case native_op::sin: return builder.CreateUnaryIntrinsic(llvm::Intrinsic::sin, x);
    case native_op::cos: return builder.CreateUnaryIntrinsic(llvm::Intrinsic::cos, x);
    case native_op::tan: return builder.CreateUnaryIntrinsic(llvm::Intrinsic::tan, x);
    case native_op::exp: return builder.CreateUnaryIntrinsic(llvm::Intrinsic::exp, x);
    case native_op::exp2: return builder.CreateUnaryIntrinsic(llvm::Intrinsic::exp2, x);
    case native_op::exp10: return builder.CreateUnaryIntrinsic(llvm::Intrinsic::exp10, x);
    case native_op::log: return builder.CreateUnaryIntrinsic(llvm::Intrinsic::log, x);
    case native_op::log2: return builder.CreateUnaryIntrinsic(llvm::Intrinsic::log2, x);
    case native_op::log10: return builder.CreateUnaryIntrinsic(llvm::Intrinsic::log10, x);
    case native_op::sqrt: return builder.CreateUnaryIntrinsic(llvm::Intrinsic::sqrt, x);
    case native_op::rsqrt: return reciprocal_root(builder, x);
    case native_op::recip: return reciprocal(builder, x);
  }
  refuse("a kernel uses a native function that does not exist");
}

/// SLEEF's sinpi and cospi give up on large arguments, so whole periods are taken off first, which is exact.
Value* half_turns(llvm::IRBuilder<>& builder, const CallInst& call) {
  const llvm::StringRef function = call.getCalledFunction()->getName().rsplit('_').second;
  Value* x = call.getArgOperand(0);
  llvm::Type* type = x->getType();
  Value* periods = builder.CreateUnaryIntrinsic(llvm::Intrinsic::trunc,
                                                builder.CreateFMul(x, llvm::ConstantFP::get(type, 0.5)));
  Value* rest = builder.CreateCopySign(builder.CreateFSub(x, builder.CreateFAdd(periods, periods)), x);

  llvm::Module& module = *builder.GetInsertBlock()->getModule();
  auto* sleef = llvm::cast<llvm::Function>(
      module.getOrInsertFunction(("Sleef_" + function + "_u05").str(), type, type).getCallee());
  sleef->setDoesNotAccessMemory();
  sleef->setDoesNotThrow();
  sleef->setWillReturn();
  return builder.CreateCall(sleef, rest);
}

/// `lower` returns what replaces a call, or null to keep it.
void lower_each(llvm::Function& function, Value* (*lower)(llvm::IRBuilder<>&, builtin, const CallInst&)) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    const auto which = builtin_of(instruction);
    if (!which) continue;
    llvm::IRBuilder<> builder(&instruction);
    if (Value* replacement = lower(builder, *which, llvm::cast<CallInst>(instruction))) {
      instruction.replaceAllUsesWith(replacement);
      instruction.eraseFromParent();
    }
  }
}

}  // namespace

void lower_atomics(llvm::Function& function) {
  lower_each(function, [](llvm::IRBuilder<>& builder, builtin which, const CallInst& call) -> Value* {
    switch (which) {
      case builtin::atomic32:
      case builtin::atomic64: return atomic(builder, call);
      case builtin::compare_exchange32:
      case builtin::compare_exchange64: return compare_exchange(builder, call);
      case builtin::fence: return fence(builder, call);
      default: return nullptr;
    }
  });
}

void lower_maths(llvm::Function& function) {
  lower_each(function, [](llvm::IRBuilder<>& builder, builtin which, const CallInst& call) -> Value* {
    switch (which) {
      case builtin::native: return native(builder, call);
      case builtin::rsqrtf:
      case builtin::rsqrt: return reciprocal_root(builder, call.getArgOperand(0));
      case builtin::sinpif:
      case builtin::sinpi:
      case builtin::cospif:
      case builtin::cospi: return half_turns(builder, call);
      default: return nullptr;
    }
  });
}

}  // namespace spoke::codegen::host
