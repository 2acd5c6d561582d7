#include "codegen/host/scalar_builtins.hpp"

#include "codegen/builtins.hpp"
#include "codegen/errors.hpp"
#include "codegen/passes/atomics.hpp"

#include <spoke/builtins.hpp>

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

namespace spoke::codegen::host {
namespace {

using llvm::CallInst;
using llvm::Value;

Value* reciprocal(llvm::IRBuilder<>& builder, Value* x) {
  return builder.CreateFDiv(llvm::ConstantFP::get(x->getType(), 1), x);
}

Value* reciprocal_root(llvm::IRBuilder<>& builder, Value* x) {
  // SYCL allows an error of two units in the last place.
  return builder.CreateFDiv(llvm::ConstantFP::get(x->getType(), 1),
                            builder.CreateUnaryIntrinsic(llvm::Intrinsic::sqrt, x), "",
                            llvm::MDBuilder(builder.getContext()).createFPMath(2));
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
  // One thread runs a whole work-group.
  lower_atomic_builtins(function, [](scope reach) -> llvm::SyncScope::ID {
    return reach <= scope::work_group ? llvm::SyncScope::SingleThread : llvm::SyncScope::System;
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
