#include "codegen/cpu/emission/operations.hpp"

#include "codegen/core/builtins.hpp"
#include "codegen/cpu/maths/vector_maths.hpp"
#include "codegen/cpu/planning/operation_kind.hpp"
#include "codegen/cpu/scalar/region.hpp"

#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

namespace spoke::codegen::cpu {

using namespace llvm;

namespace {

Value* emit_intrinsic(lane_builder& lanes, IntrinsicInst& call) {
  const Intrinsic::ID id = call.getIntrinsicID();
  SmallVector<Value*> arguments;
  for (const Use& given : call.args()) {
    const bool stays_scalar = isVectorIntrinsicWithScalarOpAtArg(id, given.getOperandNo(), nullptr);
    arguments.push_back(stays_scalar ? lanes.first(given) : lanes.wide(given));
  }
  return lanes.CreateIntrinsic(lanes.wide_type(call.getType()), id, arguments,
                               isa<FPMathOperator>(call) ? FMFSource(&call) : FMFSource());
}

/// Ids have 64 bits but seldom need them, and 32 fill half as many registers.
bool fits_32_bits(Value* value, const pattern_analysis& patterns) {
  if (!value->getType()->isIntegerTy(64)) return false;
  return patterns.evolution.getUnsignedRange(patterns.evolution.getSCEV(value)).getActiveBits() < 32;
}

Value* narrowed(lane_builder& lanes, Value* value) {
  const lane_pattern pattern = lanes.patterns[value];
  if (!pattern.is_certain()) return lanes.CreateTrunc(lanes.wide(value), lanes.wide_type(lanes.getInt32Ty()));
  return lanes.CreateAdd(
      lanes.CreateVectorSplat(lanes.width, lanes.CreateTrunc(lanes.first(value), lanes.getInt32Ty())),
      lanes.lane_numbers(lanes.getInt32Ty(), *pattern.stride));
}

Value* emit_element_wise(lane_builder& lanes, Instruction& source) {
  if (auto* call = dyn_cast<IntrinsicInst>(&source)) return emit_intrinsic(lanes, *call);
  const auto is_narrow = [&](Value* operand) { return fits_32_bits(operand, lanes.patterns); };
  if (isa<ICmpInst, UIToFPInst, SIToFPInst>(source) && all_of(source.operand_values(), is_narrow)) {
    Value* left = narrowed(lanes, source.getOperand(0));
    const auto* comparison = dyn_cast<ICmpInst>(&source);
    if (!comparison) return lanes.CreateSIToFP(left, lanes.wide_type(source.getType()));
    return lanes.CreateICmp(comparison->getSignedPredicate(), left, narrowed(lanes, source.getOperand(1)));
  }

  Instruction* copy = source.clone();
  copy->dropUnknownNonDebugMetadata();
  copy->mutateType(lanes.wide_type(source.getType()));
  for (Use& operand : copy->operands()) {
    const bool takes_scalar =
        isa<GetElementPtrInst>(source) || (isa<SelectInst>(source) && operand.getOperandNo() == 0);
    operand.set(takes_scalar ? lanes.first_or_wide(operand) : lanes.wide(operand));
  }
  return lanes.insert_folded(copy);
}

/// x86 divides integers one at a time. The quotient of two 32-bit integers as doubles truncates exactly.
Value* emit_division(lane_builder& lanes, Instruction& source) {
  Value* dividend = lanes.wide(source.getOperand(0));
  Value* divisor = lanes.wide(source.getOperand(1));
  Type* type = dividend->getType();
  const auto opcode = cast<BinaryOperator>(source).getOpcode();
  const bool is_signed = opcode == Instruction::SDiv || opcode == Instruction::SRem;
  const auto through_doubles = [&](Value* left, Value* right) {
    Type* real = lanes.wide_type(lanes.getDoubleTy());
    const auto widen = is_signed ? Instruction::SIToFP : Instruction::UIToFP;
    Value* ratio =
        lanes.CreateFDiv(lanes.CreateCast(widen, left, real), lanes.CreateCast(widen, right, real));
    Value* quotient =
        lanes.CreateCast(is_signed ? Instruction::FPToSI : Instruction::FPToUI, ratio, left->getType());
    if (opcode == Instruction::SDiv || opcode == Instruction::UDiv) return quotient;
    return lanes.CreateSub(left, lanes.CreateMul(quotient, right));
  };
  if (type->getScalarSizeInBits() <= 32) return through_doubles(dividend, divisor);

  Type* narrow = lanes.wide_type(lanes.getInt32Ty());
  Value* large = lanes.CreateICmpUGT(lanes.CreateOr(dividend, divisor), ConstantInt::get(type, INT32_MAX));
  return lanes.choose(
      lanes.CreateNot(lanes.any(lanes.active_and(large))),
      [&] {
        return lanes.CreateZExt(
            through_doubles(lanes.CreateTrunc(dividend, narrow), lanes.CreateTrunc(divisor, narrow)), type);
      },
      [&] { return lanes.repeat_in_loop(source); });
}

Value* emit_shuffle(lane_builder& lanes, const Instruction& shuffle) {
  Value* value = shuffle.getOperand(0);
  Value* from = shuffle.getOperand(1);
  if (lanes.patterns[value].is_uniform()) return lanes.first(value);
  if (!lanes.patterns[from].is_uniform()) return lanes.permute(lanes.wide(value), lanes.wide(from));
  // Lanes that do not exist may be read.
  return lanes.CreateExtractElement(lanes.CreateFreeze(lanes.wide(value)),
                                    lanes.CreateAnd(lanes.first(from), lanes.width - 1));
}

Value* emit_sub_group_operation(lane_builder& lanes, const Instruction& source) {
  // Lanes are always in step.
  if (builtin_of(source) == builtin::sub_group_barrier) return nullptr;
  if (builtin_of(source) != builtin::ballot64) return emit_shuffle(lanes, source);
  return lanes.CreateZExt(lanes.bits(lanes.active_and(lanes.wide(source.getOperand(0)))), source.getType());
}

/// Lane `i` gets the sum of lanes 0 to `i`.
Value* running_sums(lane_builder& lanes, Value* values) {
  for (unsigned distance = 1; distance < lanes.width; distance *= 2) {
    Value* earlier = lanes.CreateShuffleVector(Constant::getNullValue(values->getType()), values,
                                               createSequentialMask(lanes.width - distance, lanes.width, 0));
    values = lanes.CreateAdd(values, earlier);
  }
  return values;
}

Value* emit_combined_atomic(lane_builder& lanes, AtomicRMWInst& update) {
  const Intrinsic::ID reduction = *reduction_for(update);
  Value* identity = getReductionIdentity(reduction, update.getType(), {});
  Value* operands =
      lanes.where_active(lanes.wide(update.getValOperand()), lanes.CreateVectorSplat(lanes.width, identity));
  const auto apply = [&](Value* total) {
    auto* once = cast<AtomicRMWInst>(lanes.Insert(update.clone()));
    once->setOperand(0, lanes.first(update.getPointerOperand()));
    once->setOperand(1, total);
    return once;
  };
  if (!update.use_empty()) {
    Value* sums = running_sums(lanes, operands);
    Value* before = apply(lanes.CreateExtractElement(sums, lanes.width - 1));
    return lanes.CreateAdd(lanes.CreateVectorSplat(lanes.width, before), lanes.CreateSub(sums, operands));
  }
  if (reduction == Intrinsic::vector_reduce_fadd) {
    // Atomic additions come in no particular order.
    CallInst* total = lanes.CreateFAddReduce(identity, operands);
    total->setHasAllowReassoc(true);
    apply(total);
  } else {
    apply(lanes.CreateUnaryIntrinsic(reduction, operands));
  }
  return PoisonValue::get(operands->getType());
}

}  // namespace

Value* emit_operation(lane_builder& lanes, Instruction& source) {
  switch (classify_operation(source, lanes.patterns)) {
    case operation_kind::element_wise: return emit_element_wise(lanes, source);
    case operation_kind::division: return emit_division(lanes, source);
    case operation_kind::maths: return emit_vector_maths(lanes, source);
    case operation_kind::sub_group: return emit_sub_group_operation(lanes, source);
    case operation_kind::combined_atomic:
      return lanes.choose(
          lanes.guard(source.getOperand(0)),
          [&] { return emit_combined_atomic(lanes, cast<AtomicRMWInst>(source)); },
          [&] { return lanes.repeat_in_loop(source); });
    case operation_kind::call:
    case operation_kind::lane_by_lane: break;
  }
  return lanes.repeat(source);
}

}  // namespace spoke::codegen::cpu
