// Each kind of instruction has a function that finds its stride, followed by one that builds its guard.
#include "codegen/cpu/lanes/strides.hpp"

#include "codegen/cpu/lanes/lane_builder.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

namespace spoke::codegen::cpu {

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

using maybe_rule = std::optional<stride_rule>;

unsigned bits_of(const Value* value) {
  return value->getType()->isPointerTy() ? 64 : value->getType()->getIntegerBitWidth();
}

bool is_index(const Value* value) { return value->getType()->isIntOrPtrTy() && bits_of(value) <= 64; }

/// How many consecutive values the lanes cover.
std::uint64_t reach(const Value* value, const pattern_analysis& patterns) {
  return SaturatingMultiply<std::uint64_t>(AbsoluteValue(*patterns[value].stride), patterns.lanes.width);
}

/// Guards look at the first and last lanes only, so the lanes must be too close to wrap all the way round.
bool is_compact(const Value* value, const pattern_analysis& patterns) {
  return patterns[value].stride == 0 || reach(value, patterns) <= (1ULL << (bits_of(value) - 1)) / 2;
}

/// The two ends of a value that has a stride.
struct ends {
  ends(lane_builder& lanes, Value* source)
      : lanes(lanes),
        span(*lanes.patterns[source].stride * static_cast<std::int64_t>(lanes.width - 1)),
        first(lanes.first(source)) {
    if (first->getType()->isPointerTy()) first = lanes.CreatePtrToInt(first, lanes.getInt64Ty());
    last = span == 0 ? first : lanes.CreateAdd(first, ConstantInt::getSigned(first->getType(), span));
  }

  Value* lowest() const { return span < 0 ? last : first; }
  Value* distance() const { return ConstantInt::get(first->getType(), std::abs(span)); }

  Value* do_not_wrap(bool is_signed) const {
    if (span == 0) return lanes.getTrue();
    const unsigned bits = bits_of(first);
    const APInt most =
        (is_signed ? APInt::getSignedMaxValue(bits) : APInt::getMaxValue(bits)) - std::abs(span);
    return lanes.CreateICmp(is_signed ? CmpInst::ICMP_SLE : CmpInst::ICMP_ULE, lowest(), lanes.getInt(most));
  }

  lane_builder& lanes;
  std::int64_t span;
  Value* first;
  Value* last;
};

// Sums and constant multiples, which wrap in the same way for every lane.

std::optional<std::uint64_t> address_stride(const GetElementPtrInst& address,
                                            const pattern_analysis& patterns) {
  std::uint64_t stride = *patterns[address.getPointerOperand()].stride;
  for (auto index = gep_type_begin(address); index != gep_type_end(address); ++index) {
    const std::uint64_t step = *patterns[index.getOperand()].stride;
    if (step == 0) continue;
    if (bits_of(index.getOperand()) != 64) return std::nullopt;
    stride += step * index.getSequentialElementStride(address.getDataLayout());
  }
  return stride;
}

std::optional<std::uint64_t> linear_stride(const Instruction& instruction, const pattern_analysis& patterns) {
  const auto stride = [&](unsigned operand) -> std::uint64_t {
    return *patterns[instruction.getOperand(operand)].stride;
  };
  const APInt* constant = nullptr;
  if (const auto* address = dyn_cast<GetElementPtrInst>(&instruction))
    return address_stride(*address, patterns);
  if (isa<TruncInst, PtrToIntInst, FreezeInst>(instruction)) return stride(0);
  if (isa<IntToPtrInst>(instruction) && bits_of(instruction.getOperand(0)) == 64) return stride(0);
  if (match(&instruction, m_AddLike(m_Value(), m_Value()))) return stride(0) + stride(1);
  if (instruction.getOpcode() == Instruction::Sub) return stride(0) - stride(1);
  if (match(&instruction, m_Mul(m_Value(), m_APInt(constant)))) return stride(0) * constant->getZExtValue();
  if (match(&instruction, m_Shl(m_Value(), m_APInt(constant))))
    return stride(0) << constant->getLimitedValue(63);
  return std::nullopt;
}

// Extensions. Arithmetic that may not overflow is redone in the wider type, and the rest must not wrap.

bool commutes_with_extension(const Value* value, bool is_signed, const pattern_analysis& patterns) {
  const auto* instruction = dyn_cast<Instruction>(value);
  if (!instruction || !is_compact(value, patterns)) return false;
  const auto is_regular = [&](const Value* operand) {
    return patterns[operand].stride && is_index(operand) && is_compact(operand, patterns);
  };
  if (!all_of(instruction->operand_values(), is_regular)) return false;
  if (match(value, m_DisjointOr(m_Value(), m_Value()))) return true;
  if (!isa<OverflowingBinaryOperator, TruncInst>(value) || !linear_stride(*instruction, patterns))
    return false;
  return is_signed ? instruction->hasNoSignedWrap() : instruction->hasNoUnsignedWrap();
}

bool extends_exactly(const Value* value, bool is_signed, const pattern_analysis& patterns) {
  if (patterns[value].stride == 0) return true;
  if (!commutes_with_extension(value, is_signed, patterns)) return false;
  if (isa<TruncInst>(value))
    return patterns[value].stride == patterns[cast<User>(value)->getOperand(0)].stride;
  return all_of(cast<User>(value)->operand_values(),
                [&](const Value* operand) { return extends_exactly(operand, is_signed, patterns); });
}

/// A value that is not negative may be extended either way. Returns the way that needs no guard, if one does.
std::optional<bool> exact_signedness(const Instruction& extension, const pattern_analysis& patterns) {
  const bool is_signed = isa<SExtInst>(extension);
  const Value* narrow = extension.getOperand(0);
  if (extends_exactly(narrow, is_signed, patterns)) return is_signed;
  if (!is_signed && extension.hasNonNeg() && extends_exactly(narrow, true, patterns)) return true;
  return std::nullopt;
}

Value* extend_exactly(lane_builder& lanes, Value* value, Type* type, bool is_signed) {
  if (lanes.patterns[value].stride == 0) return lanes.CreateIntCast(lanes.first(value), type, is_signed);
  auto* instruction = cast<Instruction>(value);
  Value* left = instruction->getOperand(0);
  if (isa<TruncInst>(instruction)) return lanes.CreateSExtOrTrunc(lanes.first(left), type);
  const auto opcode = cast<BinaryOperator>(instruction)->getOpcode();
  return lanes.CreateBinOp(opcode == Instruction::Or ? Instruction::Add : opcode,
                           extend_exactly(lanes, left, type, is_signed),
                           extend_exactly(lanes, instruction->getOperand(1), type, is_signed));
}

first_lane first_of_extension(lane_builder& lanes, Instruction& extension) {
  Value* narrow = extension.getOperand(0);
  if (const auto is_signed = exact_signedness(extension, lanes.patterns)) {
    Value* value = extend_exactly(lanes, narrow, lanes.getInt64Ty(), *is_signed);
    return {lanes.CreateTrunc(value, extension.getType())};
  }
  const bool is_signed = isa<SExtInst>(extension);
  return {lanes.CreateIntCast(lanes.first(narrow), extension.getType(), is_signed),
          ends(lanes, narrow).do_not_wrap(is_signed)};
}

// And, or and xor with a uniform pattern. The lanes differ in a few bits, in which the pattern must be all
// ones or all zeros.

struct bit_pattern {
  bit_pattern(const Instruction& instruction, const pattern_analysis& patterns)
      : moving(instruction.getOperand(0)), pattern(instruction.getOperand(1)) {
    if (patterns[moving].stride == 0) std::swap(moving, pattern);
    stride = *patterns[moving].stride;
    lowest_bit = countr_zero<std::uint64_t>(stride);
    const auto* constant = dyn_cast<ConstantInt>(pattern);
    // `i & (n - 1)` keeps the low bits. Any other unknown pattern is likely a single high bit.
    ones = constant ? constant->getValue()[lowest_bit]
                    : match(pattern, m_Add(m_Value(), m_AllOnes())) || match(pattern, m_Not(m_Value()));
  }

  Value* moving;
  Value* pattern;
  std::int64_t stride;
  unsigned lowest_bit;
  bool ones;
};

maybe_rule bitwise_stride(const Instruction& instruction, const pattern_analysis& patterns) {
  const bit_pattern bits(instruction, patterns);
  if (patterns[bits.pattern].stride != 0) return std::nullopt;
  // `x ^ (x >> 16)` is a hash, which means to break patterns.
  if (const auto* mixed = dyn_cast<Instruction>(bits.pattern);
      mixed && is_contained(mixed->operand_values(), bits.moving))
    return std::nullopt;
  if (const auto* constant = dyn_cast<ConstantInt>(bits.pattern)) {
    const APInt rest = constant->getValue().ashr(bits.lowest_bit);
    const unsigned run_end = bits.lowest_bit + (bits.ones ? rest.countr_one() : rest.countr_zero());
    if (run_end < 64 && (1ULL << run_end) < reach(bits.moving, patterns)) return std::nullopt;
  }
  switch (instruction.getOpcode()) {
    case Instruction::And: return stride_rule{bits.ones ? bits.stride : 0, true};
    case Instruction::Or: return stride_rule{bits.ones ? 0 : bits.stride, true};
    default: return stride_rule{bits.ones ? -bits.stride : bits.stride, true};
  }
}

Value* bitwise_guard(lane_builder& lanes, const Instruction& instruction) {
  const bit_pattern bits(instruction, lanes.patterns);
  const ends moving(lanes, bits.moving);
  Value* pattern = lanes.first(bits.pattern);
  Value* breaks = lanes.CreateAnd(bits.ones ? lanes.CreateNot(pattern) : pattern,
                                  APInt::getBitsSetFrom(bits_of(pattern), bits.lowest_bit));
  Value* below_first_break = lanes.CreateAnd(
      lanes.CreateAdd(breaks, Constant::getAllOnesValue(breaks->getType())), lanes.CreateNot(breaks));
  return lanes.CreateICmpULE(lanes.CreateXor(moving.first, moving.last), below_first_break);
}

// Right shifts and divisions. The quotient is usually the same for all lanes, and the remainder counts up.

maybe_rule shift_stride(const Instruction& shift, const pattern_analysis& patterns) {
  const Value* moving = shift.getOperand(0);
  if (patterns[shift.getOperand(1)].stride != 0) return std::nullopt;
  if (const auto* amount = dyn_cast<ConstantInt>(shift.getOperand(1))) {
    const std::int64_t divisor = std::int64_t{1} << amount->getLimitedValue(62);
    if (*patterns[moving].stride % divisor == 0) return stride_rule{*patterns[moving].stride / divisor, true};
    if (static_cast<std::uint64_t>(divisor) < reach(moving, patterns)) return std::nullopt;
  }
  return stride_rule{0, true};
}

Value* shift_guard(lane_builder& lanes, const Instruction& shift) {
  const ends moving(lanes, shift.getOperand(0));
  if (lanes.patterns[&shift].stride != 0) return moving.do_not_wrap(shift.getOpcode() == Instruction::AShr);
  return lanes.CreateIsNull(
      lanes.CreateLShr(lanes.CreateXor(moving.first, moving.last), lanes.first(shift.getOperand(1))));
}

bool is_remainder(const Instruction& division) {
  return division.getOpcode() == Instruction::URem || division.getOpcode() == Instruction::SRem;
}

maybe_rule division_stride(const Instruction& division, const pattern_analysis& patterns) {
  const Value* moving = division.getOperand(0);
  if (!patterns[division.getOperand(1)].is_uniform()) return std::nullopt;
  if (const auto* divisor = dyn_cast<ConstantInt>(division.getOperand(1))) {
    const std::uint64_t covered = std::max<std::uint64_t>(1, reach(moving, patterns));
    const bool holds_often = divisor->getZExtValue() % covered == 0 || divisor->getZExtValue() / 4 >= covered;
    const bool fills_half =
        patterns.lanes.on_failure == recovery::shorten && divisor->getZExtValue() * 2 >= covered;
    if (divisor->isNegative() || !(holds_often || fills_half)) return std::nullopt;
  }
  return stride_rule{is_remainder(division) ? *patterns[moving].stride : 0, true};
}

/// Whether the lanes' dividends do not wrap, and nothing is negative.
Value* divides_plainly(lane_builder& lanes, const Instruction& division) {
  const ends moving(lanes, division.getOperand(0));
  if (division.getOpcode() == Instruction::UDiv || division.getOpcode() == Instruction::URem)
    return moving.do_not_wrap(false);
  return lanes.CreateIsNotNeg(
      lanes.CreateOr(lanes.CreateOr(moving.first, moving.last), lanes.first(division.getOperand(1))));
}

/// The division is unsigned, which cannot trap whatever an inactive lane 0 holds.
first_lane first_of_division(lane_builder& lanes, const Instruction& division) {
  const ends moving(lanes, division.getOperand(0));
  Value* divisor = lanes.first(division.getOperand(1));
  Value* room = lanes.CreateSub(divisor, lanes.CreateURem(moving.lowest(), divisor));
  Value* guard =
      lanes.CreateAnd(lanes.CreateICmpUGT(room, moving.distance()), divides_plainly(lanes, division));
  return {lanes.CreateBinOp(is_remainder(division) ? Instruction::URem : Instruction::UDiv, moving.first,
                            divisor),
          guard};
}

// Comparisons, which usually give all lanes one answer, and clamps, which usually leave them alone.

/// Whether both ends of two values satisfy the predicate, or, unless it `must_hold`, both fail it.
Value* order_guard(lane_builder& lanes, CmpInst::Predicate predicate, Value* left, Value* right,
                   bool must_hold) {
  const ends one(lanes, left);
  const ends other(lanes, right);
  const bool is_signed = CmpInst::isSigned(predicate);
  Value* at_first = lanes.CreateICmp(predicate, one.first, other.first);
  Value* at_last = lanes.CreateICmp(predicate, one.last, other.last);
  Value* agree = must_hold ? lanes.CreateAnd(at_first, at_last) : lanes.CreateICmpEQ(at_first, at_last);
  return lanes.CreateAnd(agree, lanes.CreateAnd(one.do_not_wrap(is_signed), other.do_not_wrap(is_signed)));
}

Value* comparison_guard(lane_builder& lanes, const ICmpInst& comparison) {
  Value* left = comparison.getOperand(0);
  Value* right = comparison.getOperand(1);
  if (!comparison.isEquality())
    return order_guard(lanes, comparison.getPredicate(), left, right, /*must_hold=*/false);
  const ends one(lanes, left);
  const ends other(lanes, right);
  const std::int64_t closing = one.span - other.span;
  if (closing == 0) return lanes.getTrue();
  Value* gap =
      closing > 0 ? lanes.CreateSub(other.first, one.first) : lanes.CreateSub(one.first, other.first);
  return lanes.CreateICmpUGT(gap, ConstantInt::get(gap->getType(), std::abs(closing)));
}

/// Of two alternatives, which start at `first_operand`, the one that is presumed to be chosen.
unsigned usual_choice(const Instruction& choice, unsigned first_operand, const pattern_analysis& patterns) {
  return patterns[choice.getOperand(first_operand)].stride == 0 ? first_operand + 1 : first_operand;
}

Value* clamp_guard(lane_builder& lanes, const MinMaxIntrinsic& clamp) {
  const unsigned usual = usual_choice(clamp, 0, lanes.patterns);
  Value* moving = clamp.getOperand(usual);
  Value* bound = clamp.getOperand(1 - usual);
  const bool either_will_do = lanes.patterns[moving].stride == lanes.patterns[bound].stride;
  return order_guard(lanes, CmpInst::getNonStrictPredicate(clamp.getPredicate()), moving, bound,
                     /*must_hold=*/!either_will_do);
}

Value* select_guard(lane_builder& lanes, SelectInst& select) {
  Value* condition = lanes.first(select.getCondition());
  return usual_choice(select, 1, lanes.patterns) == 1 ? condition : lanes.CreateNot(condition);
}

bool subtracts_with_floor(const Instruction& instruction) {
  return match(&instruction, m_Intrinsic<Intrinsic::usub_sat>());
}

bool takes_magnitude(const Instruction& instruction) {
  return match(&instruction, m_Intrinsic<Intrinsic::abs>());
}

/// An index that is mirrored at 0 is usually positive.
Value* magnitude_guard(lane_builder& lanes, const Instruction& magnitude) {
  const ends moving(lanes, magnitude.getOperand(0));
  return lanes.CreateIsNotNeg(lanes.CreateOr(moving.first, moving.last));
}

Value* own_guard(lane_builder& lanes, Instruction& instruction) {
  if (instruction.isBitwiseLogicOp()) return bitwise_guard(lanes, instruction);
  if (instruction.isShift()) return shift_guard(lanes, instruction);
  if (auto* comparison = dyn_cast<ICmpInst>(&instruction)) return comparison_guard(lanes, *comparison);
  if (auto* clamp = dyn_cast<MinMaxIntrinsic>(&instruction)) return clamp_guard(lanes, *clamp);
  if (auto* select = dyn_cast<SelectInst>(&instruction)) return select_guard(lanes, *select);
  if (takes_magnitude(instruction)) return magnitude_guard(lanes, instruction);
  return order_guard(lanes, CmpInst::ICMP_UGE, instruction.getOperand(0), instruction.getOperand(1),
                     /*must_hold=*/true);
}

}  // namespace

maybe_rule find_stride(const Instruction& instruction, const pattern_analysis& patterns) {
  const auto operands = instruction.operand_values();
  const auto stride = [&](unsigned operand) { return *patterns[instruction.getOperand(operand)].stride; };
  if (!is_index(&instruction) || instruction.mayReadOrWriteMemory()) return std::nullopt;
  if (!all_of(operands,
              [&](const Value* operand) { return is_index(operand) && patterns[operand].stride; })) {
    return std::nullopt;
  }
  if (const auto linear = linear_stride(instruction, patterns)) {
    const std::int64_t wrapped = SignExtend64(*linear, bits_of(&instruction));
    // A truth value that alternates is of no use as a pattern.
    if (wrapped != 0 && bits_of(&instruction) == 1) return std::nullopt;
    return stride_rule{wrapped};
  }
  if (!all_of(operands, [&](const Value* operand) { return is_compact(operand, patterns); }))
    return std::nullopt;
  if (instruction.isIntDivRem()) return division_stride(instruction, patterns);
  if (all_of(operands, [&](const Value* operand) { return patterns[operand].stride == 0; })) {
    return isSafeToSpeculativelyExecute(&instruction) ? maybe_rule(stride_rule{0}) : std::nullopt;
  }

  if (isa<SExtInst, ZExtInst>(instruction))
    return stride_rule{stride(0), !exact_signedness(instruction, patterns)};
  if (instruction.isBitwiseLogicOp()) return bitwise_stride(instruction, patterns);
  if (isa<LShrOperator, AShrOperator>(instruction)) return shift_stride(instruction, patterns);
  if (isa<ICmpInst>(instruction)) return stride_rule{0, true};
  if (isa<MinMaxIntrinsic>(instruction))
    return stride_rule{stride(usual_choice(instruction, 0, patterns)), true};
  if (isa<SelectInst>(instruction)) {
    return stride_rule{stride(usual_choice(instruction, 1, patterns)), stride(1) != stride(2)};
  }
  if (takes_magnitude(instruction) || (subtracts_with_floor(instruction) && stride(1) == 0))
    return stride_rule{stride(0), true};
  return std::nullopt;
}

Value* lanes_before_step(lane_builder& lanes, const Instruction& division) {
  const ends moving(lanes, division.getOperand(0));
  Value* divisor = lanes.first(division.getOperand(1));
  Value* room = lanes.CreateSub(divisor, lanes.CreateURem(moving.first, divisor));
  room = lanes.CreateSelect(divides_plainly(lanes, division), room, ConstantInt::get(room->getType(), 1));
  return lanes.CreateBinaryIntrinsic(
      Intrinsic::umax, lanes.CreateZExt(lanes.CreateFreeze(room), lanes.getInt64Ty()), lanes.getInt64(1));
}

first_lane emit_first_lane(lane_builder& lanes, Instruction& instruction) {
  if (isa<SExtInst, ZExtInst>(instruction)) return first_of_extension(lanes, instruction);
  if (instruction.isIntDivRem()) return first_of_division(lanes, instruction);
  if (match(&instruction, m_DisjointOr(m_Value(), m_Value()))) {
    return {lanes.CreateAdd(lanes.first(instruction.getOperand(0)), lanes.first(instruction.getOperand(1)))};
  }
  Value* value =
      lanes.copy_without_promises(instruction, [&](Value* operand) { return lanes.first(operand); });
  return {value,
          find_stride(instruction, lanes.patterns)->needs_guard ? own_guard(lanes, instruction) : nullptr};
}

}  // namespace spoke::codegen::cpu
