#include "codegen/host/scalar_builtins.hpp"

#include "codegen/core/builtins.hpp"
#include "codegen/core/errors.hpp"
#include "codegen/passes/atomics.hpp"

#include <spoke/builtins.hpp>

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace spoke::codegen::host {
namespace {

using llvm::CallInst;
using llvm::Value;

Value* reciprocal(llvm::IRBuilderBase& builder, Value* x) {
  return builder.CreateFDiv(llvm::ConstantFP::get(x->getType(), 1), x);
}

Value* native(llvm::IRBuilder<>& builder, const CallInst& call, library_caller library) {
  Value* x = call.getArgOperand(1);
  const auto operation = operation_of<native_op>(call);
  if (operation == native_op::sqrt) return builder.CreateUnaryIntrinsic(llvm::Intrinsic::sqrt, x);
  return operation == native_op::recip ? reciprocal(builder, x) : library(builder, name_of(operation), x);
}

/// SLEEF's sinpi and cospi give up on large arguments, so whole periods are taken off first, which is exact.
Value* without_periods(llvm::IRBuilder<>& builder, Value* x) {
  Value* periods = builder.CreateUnaryIntrinsic(
      llvm::Intrinsic::trunc, builder.CreateFMul(x, llvm::ConstantFP::get(x->getType(), 0.5)));
  return builder.CreateCopySign(builder.CreateFSub(x, builder.CreateFAdd(periods, periods)), x);
}

/// `lower` returns what replaces a call, or null to keep it.
void lower_each(llvm::Function& function,
                llvm::function_ref<Value*(llvm::IRBuilder<>&, builtin, const CallInst&)> lower) {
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

Value* call_scalar_library(llvm::IRBuilderBase& builder, llvm::StringRef name,
                           llvm::ArrayRef<Value*> arguments) {
  llvm::Type* type = arguments[0]->getType();
  if (name == "rsqrt")
    return reciprocal(builder, builder.CreateUnaryIntrinsic(llvm::Intrinsic::sqrt, arguments[0]));
  std::string symbol = name.str() + (type->isFloatTy() ? "f" : "");
  if (name.ends_with("pi")) symbol = "Sleef_" + symbol + "_u05";
  return builder.CreateCall(declare_pure(builder, symbol, type, type), arguments);
}

void lower_maths(llvm::Function& function, library_caller library) {
  lower_each(function, [&](llvm::IRBuilder<>& builder, builtin which, const CallInst& call) -> Value* {
    switch (which) {
      case builtin::native: return native(builder, call, library);
      case builtin::rsqrtf:
      case builtin::rsqrt: return library(builder, "rsqrt", call.getArgOperand(0));
      case builtin::sinpif:
      case builtin::sinpi: return library(builder, "sinpi", without_periods(builder, call.getArgOperand(0)));
      case builtin::cospif:
      case builtin::cospi: return library(builder, "cospi", without_periods(builder, call.getArgOperand(0)));
      default: return nullptr;
    }
  });
}

}  // namespace spoke::codegen::host
