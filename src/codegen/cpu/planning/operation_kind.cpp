#include "codegen/cpu/planning/operation_kind.hpp"

#include "codegen/core/functions.hpp"
#include "codegen/cpu/maths/vector_maths.hpp"
#include "codegen/cpu/scalar/prepare.hpp"
#include "codegen/cpu/scalar/region.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>

namespace spoke::codegen::cpu {

using namespace llvm;

namespace {

bool fits_vector(const Value* value) { return VectorType::isValidElementType(value->getType()); }

bool has_vector_form(const IntrinsicInst& call, const pattern_analysis& patterns) {
  const Intrinsic::ID id = call.getIntrinsicID();
  return isTriviallyVectorizable(id) && all_of(call.args(), [&](const Use& given) {
           return !isVectorIntrinsicWithScalarOpAtArg(id, given.getOperandNo(), nullptr) ||
                  patterns[given].is_uniform();
         });
}

/// A lane that waits would hold up the lane that it waits for, and large arrays would overflow the stack.
bool can_run_in_step(const Function& function) {
  constexpr std::uint64_t most_variable_bytes = 16 << 10;
  std::uint64_t bytes = 0;
  for (const Instruction& instruction : function.getEntryBlock()) {
    if (const auto* variable = dyn_cast<AllocaInst>(&instruction)) bytes += spread_size(*variable);
  }
  return bytes <= most_variable_bytes && !function.hasFnAttribute(listening_attribute);
}

}  // namespace

std::optional<Intrinsic::ID> reduction_for(const AtomicRMWInst& update) {
  switch (update.getOperation()) {
    case AtomicRMWInst::Add:
    case AtomicRMWInst::Sub: return Intrinsic::vector_reduce_add;
    case AtomicRMWInst::And: return Intrinsic::vector_reduce_and;
    case AtomicRMWInst::Or: return Intrinsic::vector_reduce_or;
    case AtomicRMWInst::Xor: return Intrinsic::vector_reduce_xor;
    case AtomicRMWInst::Min: return Intrinsic::vector_reduce_smin;
    case AtomicRMWInst::Max: return Intrinsic::vector_reduce_smax;
    case AtomicRMWInst::UMin: return Intrinsic::vector_reduce_umin;
    case AtomicRMWInst::UMax: return Intrinsic::vector_reduce_umax;
    case AtomicRMWInst::FAdd: return Intrinsic::vector_reduce_fadd;
    case AtomicRMWInst::FMin: return Intrinsic::vector_reduce_fmin;
    case AtomicRMWInst::FMax: return Intrinsic::vector_reduce_fmax;
    default: return std::nullopt;
  }
}

operation_kind classify_operation(const Instruction& source, const pattern_analysis& patterns) {
  if (Function* callee = kept_callee(source))
    return can_run_in_step(*callee) ? operation_kind::call : operation_kind::lane_by_lane;
  if (joins_lanes(source)) return operation_kind::sub_group;
  if (const auto* update = dyn_cast<AtomicRMWInst>(&source)) {
    const bool combines = patterns[update->getPointerOperand()].stride == 0 && !update->isVolatile() &&
                          reduction_for(*update) &&
                          (update->use_empty() || update->getOperation() == AtomicRMWInst::Add);
    return combines ? operation_kind::combined_atomic : operation_kind::lane_by_lane;
  }
  if (!fits_vector(&source) || !all_of(source.operand_values(), fits_vector))
    return operation_kind::lane_by_lane;
  if (has_vector_maths(source)) return operation_kind::maths;
  if (source.isIntDivRem() && source.getType()->getIntegerBitWidth() > 64)
    return operation_kind::lane_by_lane;
  if (source.isIntDivRem()) {
    // Dividing by a constant is multiplying, which vectors can do up to 32 bits.
    const bool is_cheap = isSafeToSpeculativelyExecute(&source) && isa<ConstantInt>(source.getOperand(1)) &&
                          source.getType()->getIntegerBitWidth() <= 32;
    return is_cheap ? operation_kind::element_wise : operation_kind::division;
  }
  const auto* call = dyn_cast<IntrinsicInst>(&source);
  const bool is_plain =
      isa<BinaryOperator, UnaryOperator, CmpInst, CastInst, SelectInst, FreezeInst, GetElementPtrInst>(
          source);
  return is_plain || (call && has_vector_form(*call, patterns)) ? operation_kind::element_wise
                                                                : operation_kind::lane_by_lane;
}

}  // namespace spoke::codegen::cpu
