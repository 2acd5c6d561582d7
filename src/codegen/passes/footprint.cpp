// Every value is bounded as a signed integer of its own width, and a pointer as its address. Nothing relies
// on the absence of overflow, apart from LLVM's counts of a loop's trips.
#include "codegen/passes/footprint.hpp"

#include "codegen/core/builtins.hpp"
#include "codegen/core/functions.hpp"
#include "codegen/passes/closure.hpp"
#include "codegen/passes/integer_operations.hpp"
#include "codegen/passes/loop_analyses.hpp"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include <deque>
#include <map>

namespace spoke::codegen {
namespace {

using namespace llvm;
using operation = format::bound_operation;
/// The number of a step.
using bound = std::uint32_t;

/// The runtime works through the steps whenever a launch's arguments change. Beyond these, a value is
/// unknown.
constexpr std::size_t most_steps = 4000;
constexpr unsigned most_visits = 20000;
constexpr unsigned deepest_expression = 200;

/// A comparison that holds of what `chain` makes of a value.
struct comparison {
  CmpInst::Predicate predicate;
  Value* other;
  /// Casts, and additions of constants.
  SmallVector<Instruction*, 2> chain;
};

/// What is known to hold at some point of the kernel.
struct place {
  explicit place(const place* outer = nullptr) : outer(outer) {}

  const place* outer;
  SmallDenseMap<const Value*, SmallVector<comparison, 1>> comparisons;
  DenseMap<const Value*, bound> bounds;
};

class step_writer {
public:
  step_writer(kernel_module& kernel, std::vector<format::bound_step>& steps)
      : layout_(kernel.module->getDataLayout()), analyses_(*kernel.entry), steps_(steps) {
    step(operation::anything);
    for (const auto& [load, field] : field_loads(kernel)) fields_[load] = field;
    for (const DomTreeNode* node : depth_first(analyses_.dominators.getRootNode())) {
      BasicBlock* block = node->getBlock();
      place* outer = node->getIDom() ? blocks_[node->getIDom()->getBlock()] : &places_.emplace_back();
      BasicBlock* before = block->getSinglePredecessor();
      blocks_[block] = before && before->getSingleSuccessor() != block ? &on_edge(before, block) : outer;
    }
  }

  std::optional<format::closure_field> field_of(const Value* value) const {
    const auto found = fields_.find(value);
    return found == fields_.end() ? std::nullopt : std::optional(found->second);
  }

  /// The addresses that an instruction touches through one of its operands.
  bound touched(Instruction& access, Value* pointer) {
    place* here = blocks_.lookup(access.getParent());
    if (!here) return none();
    if (kept_callee(access)) return anything;
    bound bytes = anything;
    if (isa<LoadInst, StoreInst>(access)) {
      bytes = constant(layout_.getTypeStoreSize(getLoadStoreType(&access)));
    } else if (auto* transfer = dyn_cast<MemIntrinsic>(&access)) {
      bytes = as_unsigned(of(transfer->getLength(), *here), bits_of(transfer->getLength()));
    } else if (builtin_of(access) && access.getType()->isIntegerTy()) {
      bytes = constant(layout_.getTypeStoreSize(access.getType()));
    }
    return step(operation::add, of(pointer, *here), below(bytes));
  }

  bound none() { return below(constant(0)); }
  bound either(bound a, bound b) { return a == b ? a : step(operation::either, a, b); }

private:
  static constexpr bound anything = 0;

  bound step(operation what, bound a = 0, bound b = 0, bound c = 0, std::int64_t number = 0) {
    const auto [found, is_new] = numbers_.try_emplace({what, a, b, c, number}, steps_.size());
    if (is_new) steps_.push_back(found->first);
    return found->second;
  }
  bound constant(std::int64_t value) { return step(operation::constant, 0, 0, 0, value); }
  bound as_signed(bound a, unsigned bits) { return step(operation::as_signed, a, 0, 0, bits); }
  bound as_unsigned(bound a, unsigned bits) { return step(operation::as_unsigned, a, 0, 0, bits); }
  bound plus(bound a, std::int64_t value) { return step(operation::add, a, constant(value)); }
  /// From 0 up to, and without, `end`.
  bound below(bound end) {
    return step(operation::at_most, step(operation::at_least, anything, constant(0)), plus(end, -1));
  }

  unsigned bits_of(const Value* value) const { return bits_of(value->getType()); }
  static unsigned bits_of(const Type* type) { return type->isIntegerTy() ? type->getIntegerBitWidth() : 64; }
  static bool is_tracked(const Type* type) { return type->isIntOrPtrTy() && bits_of(type) <= 64; }

  static void note(place& here, Value* condition, bool holds) {
    using namespace PatternMatch;
    Value* left = nullptr;
    Value* right = nullptr;
    if (match(condition, m_Not(m_Value(left)))) return note(here, left, !holds);
    if (holds ? match(condition, m_LogicalAnd(m_Value(left), m_Value(right)))
              : match(condition, m_LogicalOr(m_Value(left), m_Value(right)))) {
      if (here.comparisons.try_emplace(condition).second) note(here, left, holds), note(here, right, holds);
      return;
    }
    const auto* test = dyn_cast<ICmpInst>(condition);
    if (!test || !is_tracked(test->getOperand(0)->getType())) return;
    const CmpInst::Predicate predicate = holds ? test->getPredicate() : test->getInversePredicate();
    for (const unsigned side : {0, 1}) {
      comparison known{
          side == 0 ? predicate : CmpInst::getSwappedPredicate(predicate), test->getOperand(1 - side), {}};
      for (Value* value = test->getOperand(side); is_tracked(value->getType());) {
        here.comparisons[value].push_back(known);
        if (!isa<TruncInst, SExtInst, ZExtInst>(value) &&
            !match(value, m_AddLike(m_Value(), m_ConstantInt())))
          break;
        known.chain.insert(known.chain.begin(), cast<Instruction>(value));
        value = known.chain.front()->getOperand(0);
      }
    }
  }

  place& given(const place* outer, Value* condition, bool holds) {
    place& inner = places_.emplace_back(outer);
    if (condition) note(inner, condition, holds);
    return inner;
  }

  place& on_edge(BasicBlock* from, const BasicBlock* to) {
    const auto* branch = dyn_cast<BranchInst>(from->getTerminator());
    const bool chooses = branch && branch->isConditional() && !from->getUniqueSuccessor();
    return given(blocks_.lookup(from), chooses ? branch->getCondition() : nullptr,
                 chooses && branch->getSuccessor(0) == to);
  }

  bound of(Value* value, place& here) {
    if (!is_tracked(value->getType())) return anything;
    if (const auto* number = dyn_cast<ConstantInt>(value)) return constant(number->getSExtValue());
    if (const auto known = here.bounds.find(value); known != here.bounds.end()) return known->second;
    if (++visits_ > most_visits || steps_.size() > most_steps || depth_ == deepest_expression)
      return as_signed(anything, bits_of(value));
    ++depth_;
    // The comparisons may lead back to this value.
    bound result = as_signed(computed(value, here), bits_of(value));
    here.bounds[value] = result;
    for (const place* around = &here; around; around = around->outer) {
      for (const comparison& known : around->comparisons.lookup(value))
        result = narrowed(result, bits_of(value), known, here);
    }
    --depth_;
    return here.bounds[value] = result;
  }

  bound narrowed(bound start, unsigned bits, const comparison& known, place& here) {
    bound before = start;
    unsigned fewest_bits = bits;
    for (const Instruction* link : known.chain) {
      if (isa<ZExtInst>(link)) before = as_unsigned(before, bits);
      if (!isa<CastInst>(link)) before = plus(before, cast<ConstantInt>(link->getOperand(1))->getSExtValue());
      bits = bits_of(link);
      before = as_signed(before, bits);
      fewest_bits = std::min(fewest_bits, bits);
    }
    const auto seen = [&](bound a) {
      return CmpInst::isUnsigned(known.predicate) ? as_unsigned(a, bits) : a;
    };
    const bound other = seen(of(known.other, here));
    const int gap = CmpInst::isStrictPredicate(known.predicate) ? 1 : 0;
    bound left = 0;
    if (ICmpInst::isEquality(known.predicate)) {
      left = step(known.predicate == CmpInst::ICMP_EQ ? operation::both : operation::unequal, before, other);
    } else if (ICmpInst::isLT(known.predicate) || ICmpInst::isLE(known.predicate)) {
      left = step(operation::at_most, seen(before), plus(other, -gap));
    } else {
      left = step(operation::at_least, seen(before), plus(other, gap));
    }
    const bound after = step(operation::both, before, as_signed(left, bits));
    return known.chain.empty() ? after : step(operation::shrink_with, start, before, after, fewest_bits);
  }

  /// Before it wraps, and without what is known of the value itself.
  bound computed(Value* value, place& here) {
    auto* instruction = dyn_cast<Instruction>(value);
    if (!instruction) return anything;
    if (const auto field = field_of(value)) return step(operation::field, field->bytes, 0, 0, field->offset);
    const auto operand = [&](unsigned index) { return of(instruction->getOperand(index), here); };
    const auto natural = [&](unsigned index) {
      const Value* given = instruction->getOperand(index);
      return is_tracked(given->getType()) ? as_unsigned(operand(index), bits_of(given)) : anything;
    };
    const auto of_signed = [&](operation what) { return step(what, operand(0), operand(1)); };
    const auto of_unsigned = [&](operation what) { return step(what, natural(0), natural(1)); };
    if (const auto* extreme = dyn_cast<MinMaxIntrinsic>(value)) {
      const operation what = extreme->isMin() ? operation::minimum : operation::maximum;
      return extreme->isSigned() ? of_signed(what) : of_unsigned(what);
    }
    if (PatternMatch::match(value, PatternMatch::m_Intrinsic<Intrinsic::usub_sat>()))
      return step(operation::maximum, of_unsigned(operation::subtract), constant(0));
    if (const auto plain = integer_operation_of<operation>(*instruction))
      return plain->is_natural ? of_unsigned(plain->what) : of_signed(plain->what);
    switch (instruction->getOpcode()) {
      case Instruction::Or:
        return of_signed(cast<PossiblyDisjointInst>(value)->isDisjoint() ? operation::add
                                                                         : operation::bit_or);
      case Instruction::Xor:
        return PatternMatch::match(instruction->getOperand(1), PatternMatch::m_AllOnes())
                   ? step(operation::subtract, constant(-1), operand(0))
                   : of_signed(operation::bit_or);
      case Instruction::Trunc:
      case Instruction::SExt:
      case Instruction::PtrToInt: return operand(0);
      case Instruction::ZExt: return natural(0);
      case Instruction::GetElementPtr:
        return step(operation::add, operand(0), offset_of(*cast<GEPOperator>(value), here));
      case Instruction::Select: {
        const auto arm = [&](unsigned index) {
          return of(instruction->getOperand(index), given(&here, instruction->getOperand(0), index == 1));
        };
        return either(arm(1), arm(2));
      }
      case Instruction::PHI: return of_phi(*cast<PHINode>(value));
      case Instruction::Call: return builtin_of(*value) ? of_builtin(*cast<CallInst>(value)) : anything;
      default: return anything;
    }
  }

  bound offset_of(const GEPOperator& address, place& here) {
    SmallMapVector<Value*, APInt, 4> indices;
    APInt bytes(64, 0);
    if (!address.collectOffset(layout_, 64, indices, bytes)) return anything;
    bound sum = constant(bytes.getSExtValue());
    for (const auto& [index, size] : indices)
      sum = step(operation::add, sum,
                 step(operation::multiply, of(index, here), constant(size.getSExtValue())));
    return sum;
  }

  bound of_builtin(const CallInst& call) {
    const auto size = [&](operation which) { return step(which, 0, 0, 0, *constant_argument<int>(call, 0)); };
    const auto groups = [&] {
      return step(operation::divide, size(operation::global_size), size(operation::local_size));
    };
    switch (*builtin_of(call)) {
      case builtin::global_size: return size(operation::global_size);
      case builtin::global_id: return size(operation::global_id);
      case builtin::local_size: return size(operation::local_size);
      case builtin::local_id: return size(operation::local_id);
      case builtin::group_count: return groups();
      case builtin::group_id: return size(operation::group_id);
      case builtin::sub_group_width: return step(operation::sub_group_width);
      case builtin::sub_group_lane: return below(step(operation::sub_group_width));
      case builtin::sub_group_id: {
        bound items = constant(1);
        for (const int axis : {0, 1, 2})
          items = step(operation::multiply, items, step(operation::local_size, 0, 0, 0, axis));
        return step(operation::divide, below(items), step(operation::sub_group_width));
      }
      default: return anything;
    }
  }

  /// While a phi is being bounded, whatever leads back to it sees any value.
  bound of_phi(PHINode& phi) {
    if (const auto [known, is_new] = phis_.try_emplace(&phi, anything); !is_new) return known->second;
    const Loop* loop = analyses_.loops.getLoopFor(phi.getParent());
    const bool is_counter = loop && loop->getHeader() == phi.getParent() && loop->getLoopLatch();
    bound start = none();
    for (const auto [block, value] : zip(phi.blocks(), phi.incoming_values())) {
      if (!is_counter || block != loop->getLoopLatch())
        start = either(start, of(value, on_edge(block, phi.getParent())));
    }
    const bound result = is_counter ? counted(phi, *loop, start) : start;
    return phis_[&phi] = result;
  }

  bound counted(PHINode& phi, const Loop& loop, bound start) {
    using namespace PatternMatch;
    place& repeating = on_edge(loop.getLoopLatch(), loop.getHeader());
    Value* next = phi.getIncomingValueForBlock(loop.getLoopLatch());
    const bound later = of(next, repeating);
    Value* amount = nullptr;
    bound stride = anything;
    if (match(next, m_c_Add(m_Specific(&phi), m_Value(amount)))) {
      stride = of(amount, repeating);
    } else if (match(next, m_Sub(m_Specific(&phi), m_Value(amount)))) {
      stride = step(operation::subtract, constant(0), of(amount, repeating));
    } else if (const auto* address = dyn_cast<GEPOperator>(next); address && address->getOperand(0) == &phi) {
      stride = offset_of(*address, repeating);
    } else {
      return either(start, later);
    }
    const SCEV* trips = analyses_.evolution.getSymbolicMaxBackedgeTakenCount(&loop);
    bound reached = anything;
    if (!isa<SCEVCouldNotCompute>(trips)) {
      const bound most = natural(trips, *blocks_.lookup(loop.getHeader()));
      reached = step(operation::add, start, step(operation::multiply, stride, either(constant(0), most)));
    }
    return step(operation::both, as_signed(reached, bits_of(&phi)),
                step(operation::count, start, stride, later, bits_of(&phi)));
  }

  bound natural(const SCEV* expression, place& here) {
    if (!is_tracked(expression->getType())) return anything;
    return as_unsigned(of(expression, here), bits_of(expression->getType()));
  }

  bound of(const SCEV* expression, place& here) {
    if (!is_tracked(expression->getType()) || ++visits_ > most_visits) return anything;
    const ArrayRef<const SCEV*> parts = expression->operands();
    const auto fold = [&](operation what, bool is_signed) {
      const auto part = [&](const SCEV* one) { return is_signed ? of(one, here) : natural(one, here); };
      bound result = part(parts.front());
      for (const SCEV* one : parts.drop_front()) result = step(what, result, part(one));
      return as_signed(result, bits_of(expression->getType()));
    };
    switch (expression->getSCEVType()) {
      case scConstant: return of(cast<SCEVConstant>(expression)->getValue(), here);
      case scUnknown: return of(cast<SCEVUnknown>(expression)->getValue(), here);
      case scTruncate:
      case scSignExtend:
      case scPtrToInt:
      case scAddExpr: return fold(operation::add, true);
      case scZeroExtend: return fold(operation::add, false);
      case scMulExpr: return fold(operation::multiply, true);
      case scUDivExpr: return fold(operation::divide, false);
      case scSMaxExpr: return fold(operation::maximum, true);
      case scUMaxExpr: return fold(operation::maximum, false);
      case scSMinExpr: return fold(operation::minimum, true);
      case scUMinExpr:
      case scSequentialUMinExpr: return fold(operation::minimum, false);
      default: return as_signed(anything, bits_of(expression->getType()));
    }
  }

  const DataLayout& layout_;
  loop_analyses analyses_;
  std::vector<format::bound_step>& steps_;
  std::map<format::bound_step, bound> numbers_;
  DenseMap<const Value*, format::closure_field> fields_;
  std::deque<place> places_;
  /// Without those that cannot be reached.
  DenseMap<const BasicBlock*, place*> blocks_;
  DenseMap<const PHINode*, bound> phis_;
  unsigned visits_ = 0;
  unsigned depth_ = 0;
};

}  // namespace

void find_footprint(kernel_module& kernel) {
  const std::vector<format::closure_field>& pointers = kernel.facts.pointers;
  if (pointers.size() < 2) return;
  format::footprint& found = kernel.facts.footprint;
  step_writer bounds(kernel, found.steps);
  found.results.assign(pointers.size(), bounds.none());
  for (Instruction& access : instructions(*kernel.entry)) {
    if (!access.mayReadOrWriteMemory()) continue;
    for (const Use& operand : access.operands()) {
      const bool is_stored = isa<StoreInst>(access) && operand.getOperandNo() == 0;
      if (!operand->getType()->isPointerTy() || is_stored) continue;
      SmallVector<const Value*> objects;
      getUnderlyingObjects(operand, objects, nullptr, 0);
      // The function may then load any of the closure's pointers for itself.
      if (kept_callee(access) && is_contained(objects, kernel.entry->getArg(0))) {
        found = {};
        return;
      }
      for (const Value* object : objects) {
        const auto pointer = std::ranges::find(pointers, bounds.field_of(object));
        if (pointer == pointers.end()) continue;
        bound& result = found.results[pointer - pointers.begin()];
        result = bounds.either(result, bounds.touched(access, operand));
      }
    }
  }
  if (found.steps.size() > 2 * most_steps) found = {};
}

format::footprint bound_accesses(kernel_module& kernel, ArrayRef<Use*> pointers) {
  format::footprint found;
  step_writer bounds(kernel, found.steps);
  for (Use* pointer : pointers)
    found.results.push_back(bounds.touched(*cast<Instruction>(pointer->getUser()), *pointer));
  return found;
}

}  // namespace spoke::codegen
