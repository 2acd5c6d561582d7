#include <spoke/builtins.hpp>

#include "codegen/core/builtins.hpp"
#include "codegen/passes/floating_point.hpp"
#include "codegen/spirv/instructions.hpp"
#include "codegen/spirv/steps.hpp"

#include <llvm/IR/IntrinsicInst.h>

namespace spoke::codegen::spirv {
namespace {

using llvm::CallInst;
using llvm::Instruction;
using llvm::StringRef;
using llvm::Value;
namespace intrinsic = llvm::Intrinsic;

/// Calls a function of OpenCL's library whose result has the type of its first argument.
Value* library(builder_type& builder, const llvm::Twine& name, llvm::ArrayRef<Value*> arguments) {
  return pure_instruction(builder, "ocl_" + name, arguments[0]->getType(), arguments);
}

Value* native(builder_type& builder, CallInst& call) {
  return library(builder, "native_" + name_of(operation_of<native_op>(call)), call.getArgOperand(1));
}

/// `name` is C's.
Value* maths_function(builder_type& builder, Instruction& call, StringRef name) {
  llvm::SmallVector<Value*> arguments(llvm::drop_end(call.operands(), llvm::isa<CallInst>(call) ? 1 : 0));
  if (name.consume_front("ll"))
    return builder.CreateFPToSI(library(builder, name, arguments), call.getType());
  if (name == "ilogb") return pure_instruction(builder, "ocl_ilogb", call.getType(), arguments);
  if (name == "remquo") {
    // The user's variable has no address space yet.
    llvm::Type* integer = builder.getInt32Ty();
    Value* target =
        std::exchange(arguments[2], builder_type(&call.getFunction()->front().front()).CreateAlloca(integer));
    Value* result = instruction(builder, "ocl_remquo", call.getType(), arguments, integer);
    builder.CreateStore(builder.CreateLoad(integer, arguments[2]), target);
    return result;
  }
  return library(builder, name == "scalbn" ? "ldexp" : name, arguments);
}

Value* with_overflow(builder_type& builder, llvm::WithOverflowInst& call) {
  llvm::Type* type = call.getLHS()->getType();
  const auto widen = [&](Value* value) {
    return builder.CreateIntCast(value, type->getExtendedType(), call.isSigned());
  };
  Value* exact = builder.CreateBinOp(call.getBinaryOp(), widen(call.getLHS()), widen(call.getRHS()));
  Value* wrapped = builder.CreateTrunc(exact, type);
  Value* pair = builder.CreateInsertValue(llvm::PoisonValue::get(call.getType()), wrapped, 0);
  return builder.CreateInsertValue(pair, builder.CreateICmpNE(widen(wrapped), exact), 1);
}

Value* funnel_shift(builder_type& builder, CallInst& call, bool left) {
  const unsigned bits = call.getType()->getIntegerBitWidth();
  const auto number = [&](unsigned value) { return llvm::ConstantInt::get(call.getType(), value); };
  Value* high = call.getArgOperand(0);
  Value* low = call.getArgOperand(1);
  Value* by = builder.CreateURem(call.getArgOperand(2), number(bits));
  // In two steps, because a shift by the whole width is undefined.
  Value* rest = builder.CreateSub(number(bits - 1), by);
  if (left)
    return builder.CreateOr(builder.CreateShl(high, by),
                            builder.CreateLShr(builder.CreateLShr(low, 1), rest));
  return builder.CreateOr(builder.CreateShl(builder.CreateShl(high, 1), rest), builder.CreateLShr(low, by));
}

/// Reverses the order of the units of `unit` bits.
Value* reverse(builder_type& builder, Value* value, unsigned unit) {
  const unsigned bits = value->getType()->getIntegerBitWidth();
  const unsigned padded = llvm::PowerOf2Ceil(bits);
  Value* result = builder.CreateZExt(value, builder.getIntNTy(padded));
  for (unsigned distance = unit; distance < padded; distance *= 2) {
    const llvm::APInt mask =
        llvm::APInt::getSplat(padded, llvm::APInt::getLowBitsSet(2 * distance, distance));
    result = builder.CreateOr(builder.CreateShl(builder.CreateAnd(result, mask), distance),
                              builder.CreateAnd(builder.CreateLShr(result, distance), mask));
  }
  return builder.CreateTrunc(builder.CreateLShr(result, padded - bits), value->getType());
}

Value* three_way(builder_type& builder, llvm::CmpIntrinsic& call) {
  const auto holds = [&](llvm::CmpInst::Predicate test) {
    return builder.CreateZExt(builder.CreateICmp(test, call.getLHS(), call.getRHS()), call.getType());
  };
  return builder.CreateSub(holds(call.getGTPredicate()), holds(call.getLTPredicate()));
}

/// Unlike fmin and fmax, these keep a NaN.
Value* extreme_or_nan(builder_type& builder, StringRef name, Value* a, Value* b) {
  return builder.CreateSelect(builder.CreateFCmpUNO(a, b), builder.CreateFAdd(a, b),
                              library(builder, name, {a, b}));
}

/// Null for those that the back end gets right.
Value* lower_intrinsic(builder_type& builder, llvm::IntrinsicInst& call) {
  if (auto* checked = llvm::dyn_cast<llvm::WithOverflowInst>(&call)) return with_overflow(builder, *checked);
  if (auto* comparison = llvm::dyn_cast<llvm::CmpIntrinsic>(&call)) return three_way(builder, *comparison);
  const auto argument = [&](unsigned index) { return call.getArgOperand(index); };
  if (auto* extreme = llvm::dyn_cast<llvm::MinMaxIntrinsic>(&call)) {
    return builder.CreateSelect(builder.CreateICmp(extreme->getPredicate(), argument(0), argument(1)),
                                argument(0), argument(1));
  }
  switch (call.getIntrinsicID()) {
    case intrinsic::abs:
      return builder.CreateSelect(builder.CreateIsNeg(argument(0)), builder.CreateNeg(argument(0)),
                                  argument(0));
    case intrinsic::fshl: return funnel_shift(builder, call, true);
    case intrinsic::fshr: return funnel_shift(builder, call, false);
    case intrinsic::bswap: return reverse(builder, argument(0), 8);
    case intrinsic::bitreverse: return reverse(builder, argument(0), 1);
    case intrinsic::ptrmask: {
      Value* address = builder.CreatePtrToInt(argument(0), builder.getInt64Ty());
      return builder.CreatePtrAdd(argument(0),
                                  builder.CreateSub(builder.CreateAnd(address, argument(1)), address));
    }
    case intrinsic::minimum: return extreme_or_nan(builder, "fmin", argument(0), argument(1));
    case intrinsic::maximum: return extreme_or_nan(builder, "fmax", argument(0), argument(1));
    case intrinsic::minimumnum: return library(builder, "fmin", {argument(0), argument(1)});
    case intrinsic::maximumnum: return library(builder, "fmax", {argument(0), argument(1)});
    case intrinsic::canonicalize: return argument(0);
    case intrinsic::prefetch:
    case intrinsic::sideeffect: return builder.getFalse();
    default: return call.isAssumeLikeIntrinsic() ? builder.getFalse() : nullptr;
  }
}

/// SPIR-V has no place for some of LLVM's flags. These forms keep what a driver needs to see that indices are
/// consecutive.
Value* restate_flags(builder_type& builder, Instruction& operation) {
  if (llvm::isa<llvm::ZExtInst>(operation) && operation.hasNonNeg()) {
    return builder.CreateSExt(operation.getOperand(0), operation.getType());
  }
  auto* either = llvm::dyn_cast<llvm::PossiblyDisjointInst>(&operation);
  if (either && either->isDisjoint() && !operation.getType()->isIntegerTy(1)) {
    return builder.CreateAdd(operation.getOperand(0), operation.getOperand(1), "", true, true);
  }
  return nullptr;
}

/// Pointers can be ordered only as integers, and before SPIR-V 1.4 compared only so.
Value* compare_addresses(builder_type& builder, llvm::ICmpInst& comparison) {
  const auto address = [&](unsigned index) {
    return builder.CreatePtrToInt(comparison.getOperand(index), builder.getInt64Ty());
  };
  return builder.CreateICmp(comparison.getPredicate(), address(0), address(1));
}

}  // namespace

void lower_operations(kernel_module& kernel) {
  replace_calls(*kernel.module, builtin::native, native);
  rewrite(kernel, [](builder_type& builder, Instruction& operation) -> Value* {
    if (const StringRef name = library_function_of(operation); !name.empty()) {
      return maths_function(builder, operation, name);
    }
    if (auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&operation)) return lower_intrinsic(builder, *call);
    if (auto* comparison = llvm::dyn_cast<llvm::ICmpInst>(&operation)) {
      return comparison->getOperand(0)->getType()->isPointerTy() ? compare_addresses(builder, *comparison)
                                                                 : nullptr;
    }
    if (llvm::isa<llvm::FreezeInst>(operation)) return operation.getOperand(0);
    return restate_flags(builder, operation);
  });
}

}  // namespace spoke::codegen::spirv
