#include "codegen/passes/floating_point.hpp"

#include "codegen/core/functions.hpp"

#include <spoke/builtins.hpp>

#include "codegen/core/builtins.hpp"
#include "format/device_library.hpp"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

namespace spoke::codegen {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;

constexpr StringLiteral settled_prefix = "spoke.maths.";

constexpr StringLiteral beyond_c[] = {"rsqrt", "sinpi", "cospi"};

/// LLVM lowers these intrinsics exactly.
constexpr StringLiteral exact_intrinsics[] = {"ceil",      "copysign", "fabs",  "floor", "fma",
                                              "nearbyint", "rint",     "round", "sqrt",  "trunc"};

/// Libraries differ in the last bits of these.
constexpr StringLiteral inexact_functions[] = {
    "acos",  "acosh",  "asin", "asinh", "atan", "atan2", "atanh", "cbrt",  "cos", "cosh",
    "erf",   "erfc",   "exp",  "exp10", "exp2", "expm1", "hypot", "log",   "pow", "sin",
    "log10", "lgamma", "log2", "log1p", "sinh", "tan",   "tanh",  "tgamma"};

/// SYCL allows pow 16 units in the last place, and each multiplication loses half of one.
constexpr unsigned largest_multiplied_power = 12;

/// Replaces each instruction for which `rewrite` builds something.
void rewrite_each(Module& module, function_ref<Value*(IRBuilder<>&, Instruction&)> rewrite) {
  for (Instruction* instruction : all_instructions(module)) {
    IRBuilder<> builder(instruction);
    if (Value* replacement = rewrite(builder, *instruction)) {
      instruction->replaceAllUsesWith(replacement);
      instruction->eraseFromParent();
    }
  }
}

Value* relaxed(IRBuilder<>& builder, ConstrainedFPIntrinsic& call) {
  const SmallVector<Value*> given(call.arg_begin(), call.arg_begin() + call.getNonMetadataArgCount());
  if (const auto* test = dyn_cast<ConstrainedFPCmpIntrinsic>(&call))
    return builder.CreateFCmp(test->getPredicate(), given[0], given[1]);
  const auto operation = [&](unsigned opcode) {
    return Instruction::isCast(opcode)
               ? builder.CreateCast(static_cast<Instruction::CastOps>(opcode), given[0], call.getType())
               : builder.CreateNAryOp(opcode, given);
  };
  switch (call.getIntrinsicID()) {
#define INSTRUCTION(name, count, rounds, strict) \
  case Intrinsic::strict: return operation(Instruction::name);
#define FUNCTION(name, count, rounds, strict) \
  case Intrinsic::strict: return builder.CreateIntrinsic(call.getType(), Intrinsic::name, given);
#include <llvm/IR/ConstrainedOps.def>
    default: return nullptr;
  }
}

Value* multiplied_power(IRBuilderBase& builder, Value* base, std::uint64_t exponent) {
  if (exponent <= 1) return exponent == 1 ? base : ConstantFP::get(base->getType(), 1);
  Value* root = multiplied_power(builder, base, exponent / 2);
  Value* square = builder.CreateFMul(root, root);
  return exponent % 2 == 0 ? square : builder.CreateFMul(square, base);
}

/// No library has functions of 16 bits.
Value* call_in_float(IRBuilderBase& builder, StringRef name, ArrayRef<Value*> arguments) {
  Type* type = arguments[0]->getType();
  if (!type->is16bitFPTy()) return call_settled(builder, name, arguments);
  const auto widen = [&](Value* given) { return builder.CreateFPExt(given, builder.getFloatTy()); };
  return builder.CreateFPTrunc(call_settled(builder, name, map_to_vector(arguments, widen)), type);
}

Value* whole_power(IRBuilderBase& builder, Value* base, Value* exponent) {
  const auto* known = dyn_cast<ConstantInt>(exponent);
  if (!known) return call_in_float(builder, "pow", {base, builder.CreateSIToFP(exponent, base->getType())});
  Value* product = multiplied_power(builder, base, known->getValue().abs().getZExtValue());
  return known->isNegative() ? builder.CreateFDiv(ConstantFP::get(base->getType(), 1), product) : product;
}

Value* call_native(IRBuilderBase& builder, native_op operation, Value* x) {
  return builder.CreateCall(
      declare_pure(builder, symbol_of(builtin::native), x->getType(), {builder.getInt32Ty(), x->getType()}),
      {builder.getInt32(static_cast<int>(operation)), x});
}

bool may_approximate(const Value* value) {
  const auto* operation = dyn_cast<FPMathOperator>(value);
  return operation && operation->hasApproxFunc() && value->getType()->isFloatTy();
}

/// Null unless the source allows a native function in its place.
Value* approximated(IRBuilderBase& builder, Instruction& operation) {
  if (!may_approximate(&operation)) return nullptr;
  if (operation.getOpcode() == Instruction::FDiv && operation.hasAllowReciprocal()) {
    Value* divisor = operation.getOperand(1);
    Value* square = nullptr;
    const bool is_root = match(divisor, m_Sqrt(m_Value(square))) && may_approximate(divisor);
    return builder.CreateFMul(operation.getOperand(0), is_root
                                                           ? call_native(builder, native_op::rsqrt, square)
                                                           : call_native(builder, native_op::recip, divisor));
  }
  const StringRef name = match(&operation, m_Sqrt(m_Value())) ? "sqrt" : library_function_of(operation);
  if (name == "pow") {
    Value* logarithm = call_native(builder, native_op::log2, operation.getOperand(0));
    return call_native(builder, native_op::exp2, builder.CreateFMul(operation.getOperand(1), logarithm));
  }
  const auto native = StringSwitch<std::optional<native_op>>(name)
                          .Case("sin", native_op::sin)
                          .Case("cos", native_op::cos)
                          .Case("tan", native_op::tan)
                          .Case("exp", native_op::exp)
                          .Case("exp10", native_op::exp10)
                          .Case("log", native_op::log)
                          .Case("log2", native_op::log2)
                          .Case("log10", native_op::log10)
                          .Case("sqrt", native_op::sqrt)
                          .Default(std::nullopt);
  return native ? call_native(builder, *native, operation.getOperand(0)) : nullptr;
}

/// Of equal operands, such as -0 and 0, it is always the same one.
Value* chosen_extreme(IRBuilderBase& builder, const IntrinsicInst& call) {
  Value* a = call.getArgOperand(0);
  Value* b = call.getArgOperand(1);
  const bool is_least = call.getIntrinsicID() == Intrinsic::minnum;
  Value* extreme =
      builder.CreateSelect(builder.CreateFCmp(is_least ? CmpInst::FCMP_OLT : CmpInst::FCMP_OGT, a, b), a, b);
  if (call.hasNoNaNs() || match(b, m_NonNaN())) return extreme;
  return builder.CreateSelect(builder.CreateFCmpUNO(b, b), a, extreme);
}

/// Null if it has nothing to settle.
Value* settled_call(IRBuilderBase& builder, CallInst& call, const arithmetic& device) {
  const SmallVector<Value*> given(call.args());
  const Intrinsic::ID id = call.getIntrinsicID();
  if (id == Intrinsic::powi) return whole_power(builder, given[0], given[1]);
  if (id == Intrinsic::minnum || id == Intrinsic::maxnum)
    return device.orders_zeros ? nullptr : chosen_extreme(builder, cast<IntrinsicInst>(call));
  const StringRef name = library_function_of(call);
  for (unsigned power = 2; name == "pow" && power <= largest_multiplied_power; ++power) {
    if (match(given[1], m_SpecificFP(power))) return multiplied_power(builder, given[0], power);
  }
  if (Value* rough = device.has_rough_functions ? approximated(builder, call) : nullptr) return rough;
  return is_contained(inexact_functions, name) ? call_in_float(builder, name, given) : nullptr;
}

/// A product that is used elsewhere too is rounded everywhere, so that `x - x` is 0.
Value* fused(IRBuilderBase& builder, Instruction& sum) {
  const bool subtracts = sum.getOpcode() == Instruction::FSub;
  if ((!subtracts && sum.getOpcode() != Instruction::FAdd) || !sum.hasAllowContract()) return nullptr;
  for (const unsigned side : {0, 1}) {
    Value* a = nullptr;
    Value* b = nullptr;
    if (!match(sum.getOperand(side), m_OneUse(m_FMul(m_Value(a), m_Value(b)))) ||
        !cast<FPMathOperator>(sum.getOperand(side))->hasAllowContract())
      continue;
    Value* rest = sum.getOperand(1 - side);
    if (subtracts && side == 1) a = builder.CreateFNeg(a);
    return builder.CreateFMA(a, b, subtracts && side == 0 ? builder.CreateFNeg(rest) : rest);
  }
  return nullptr;
}

Value* settled_fusing(IRBuilderBase& builder, Instruction& operation, const arithmetic& device) {
  const bool fuses = operation.getType()->is16bitFPTy() ? device.fuses_halves : device.fuses;
  if (!match(&operation, m_Intrinsic<Intrinsic::fmuladd>()))
    return fuses ? fused(builder, operation) : nullptr;
  const auto [a, b, c] =
      std::tuple(operation.getOperand(0), operation.getOperand(1), operation.getOperand(2));
  return fuses ? builder.CreateFMA(a, b, c) : builder.CreateFAdd(builder.CreateFMul(a, b), c);
}

}  // namespace

void relax_strict_operations(kernel_module& kernel) {
  rewrite_each(*kernel.module, [](IRBuilder<>& builder, Instruction& operation) -> Value* {
    if (auto* call = dyn_cast<CallInst>(&operation)) call->removeFnAttr(Attribute::StrictFP);
    auto* strict = dyn_cast<ConstrainedFPIntrinsic>(&operation);
    return strict ? relaxed(builder, *strict) : nullptr;
  });
}

void settle_floating_point(kernel_module& kernel, const arithmetic& device) {
  // Divisions go first, while the roots that they divide by can still be recognised.
  rewrite_each(*kernel.module, [&](IRBuilder<>& builder, Instruction& operation) {
    const bool divides = operation.getOpcode() == Instruction::FDiv;
    return divides && device.has_rough_functions ? approximated(builder, operation) : nullptr;
  });
  rewrite_each(*kernel.module, [&](IRBuilder<>& builder, Instruction& operation) -> Value* {
    if (Value* fusing = settled_fusing(builder, operation, device)) return fusing;
    auto* call = dyn_cast<CallInst>(&operation);
    return call && call->getType()->isFloatingPointTy() ? settled_call(builder, *call, device) : nullptr;
  });
  for (Instruction* operation : all_instructions(*kernel.module)) {
    if (!isa<FPMathOperator>(operation)) continue;
    operation->copyFastMathFlags(FastMathFlags());
    operation->setMetadata(LLVMContext::MD_fpmath, nullptr);
  }
}

Value* call_settled(IRBuilderBase& builder, StringRef name, ArrayRef<Value*> arguments) {
  Type* type = arguments[0]->getType();
  const std::string symbol = (settled_prefix + name + (type->isFloatTy() ? ".f32" : ".f64")).str();
  return builder.CreateCall(declare_pure(builder, symbol, type, SmallVector<Type*>(arguments.size(), type)),
                            arguments);
}

StringRef settled_function_of(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  StringRef name = call ? call->getCalledOperand()->getName() : "";
  return name.consume_front(settled_prefix) ? name.split('.').first : "";
}

StringRef library_function_of(const Instruction& instruction) {
  if (instruction.getOpcode() == Instruction::FRem) return "fmod";
  if (const StringRef settled = settled_function_of(instruction); !settled.empty()) return settled;
  const auto* call = dyn_cast<CallInst>(&instruction);
  const Function* callee = call ? call->getCalledFunction() : nullptr;
  if (!callee || !callee->isDeclaration()) return {};

  const auto is_known = [](StringRef name) {
    return is_contained(format::real_functions, std::string_view(name)) || is_contained(beyond_c, name);
  };
  StringRef name = callee->getName();
  if (name.consume_front("llvm.")) {
    name = name.split('.').first;
    if (is_contained(exact_intrinsics, name)) return {};
  }
  name.consume_front("__spoke_");
  if (!is_known(name)) name.consume_back("f");
  if (!is_known(name)) return {};
  return StringSwitch<StringRef>(name).Case("lrint", "llrint").Case("lround", "llround").Default(name);
}

}  // namespace spoke::codegen
