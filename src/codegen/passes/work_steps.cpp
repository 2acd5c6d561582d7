#include "codegen/passes/work_steps.hpp"

#include "codegen/core/builtins.hpp"
#include "codegen/passes/closure.hpp"
#include "codegen/passes/integer_operations.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

namespace spoke::codegen {

using namespace llvm;
using operation = format::work_operation;
using step = work_steps::step;

namespace {

// Beyond these, a value is unknown.
constexpr std::size_t most_steps = 20000;
constexpr unsigned deepest_expression = 200;

unsigned bits_of(const Value* value) {
  return value->getType()->isIntegerTy() ? value->getType()->getIntegerBitWidth() : 64;
}

/// A failed assertion is taken never to happen.
bool is_dead_end(const BasicBlock* block) { return isa<UnreachableInst>(block->getTerminator()); }

SmallVector<Loop::Edge> exits_of(const Loop& loop) {
  SmallVector<Loop::Edge> exits;
  loop.getExitEdges(exits);
  erase_if(exits, [](const Loop::Edge& exit) { return is_dead_end(exit.second); });
  return exits;
}

}  // namespace

work_steps::work_steps(kernel_module& kernel, std::vector<format::work_step>& steps)
    : layout_(kernel.module->getDataLayout()),
      dominators_(*kernel.entry),
      loops_(dominators_),
      steps_(steps) {
  add(operation::unknown);
  for (const auto& [load, field] : field_loads(kernel)) fields_[load] = field;
  append_range(order_, ReversePostOrderTraversal(kernel.entry));
  for (BasicBlock* block : order_) add_block(*block);
}

step work_steps::add(operation what, step a, step b, step c, std::int64_t number) {
  const auto [found, is_new] = numbers_.try_emplace({what, a, b, c, number}, steps_.size());
  if (is_new) steps_.push_back(found->first);
  return found->second;
}

void work_steps::add_block(BasicBlock& block) {
  format::frequency runs{constant(block.isEntryBlock() ? format::certain : 0), constant(1), constant(1)};
  for (BasicBlock* before : SmallSetVector<BasicBlock*, 4>(pred_begin(&block), pred_end(&block))) {
    const step edge = chance_of_edge(*before, block);
    runs.chance = runs.chance == constant(0) ? edge
                  : edge == constant(0)      ? runs.chance
                                             : add(operation::add, runs.chance, edge);
  }
  const Loop* loop = loops_.getLoopFor(&block);
  const bool starts_loop = loops_.isLoopHeader(&block);
  if (const Loop* around = starts_loop ? loop->getParentLoop() : loop) {
    runs.iterations = frequency_of(*around->getHeader()).iterations;
    runs.all_iterations = frequency_of(*around->getHeader()).all_iterations;
  }
  if (starts_loop) {
    const step trips = trips_of(*loop);
    iterations_[loop] = add(operation::iteration, trips, 0, 0, iterations_.size());
    runs.iterations = add(operation::multiply, runs.iterations, add(operation::or_one, trips));
    runs.all_iterations = add(operation::multiply, runs.all_iterations, trips);
  }
  frequencies_[&block] = runs;
}

step work_steps::chance_of_edge(BasicBlock& from, const BasicBlock& to) {
  if (!frequencies_.contains(&from) || dominators_.dominates(&to, &from) || is_dead_end(&to))
    return constant(0);
  const Loop* left = nullptr;
  for (const Loop* loop = loops_.getLoopFor(&from); loop && !loop->contains(&to);
       loop = loop->getParentLoop())
    left = loop;
  if (left)
    return add(operation::divide, frequency_of(*left->getHeader()).chance, constant(exits_of(*left).size()));

  const step chance = frequency_of(from).chance;
  const auto ways = count_if(successors(&from), std::not_fn(is_dead_end));
  const auto* branch = dyn_cast<BranchInst>(from.getTerminator());
  if (ways == 1 || from.getUniqueSuccessor()) return chance;
  if (!branch) return add(operation::divide, chance, constant(ways));
  const step condition = of(branch->getCondition());
  return add(operation::branch, chance,
             branch->getSuccessor(0) == &to ? condition : add(operation::equal, condition, constant(0)));
}

/// The two sides of the loop's test are taken to approach each other steadily.
step work_steps::trips_of(const Loop& loop) {
  const SmallVector<Loop::Edge> exits = exits_of(loop);
  if (exits.size() != 1 || loops_.getLoopFor(exits[0].first) != &loop) return unknown;
  const auto* branch = dyn_cast<BranchInst>(exits[0].first->getTerminator());
  const auto* test = branch ? dyn_cast<ICmpInst>(branch->getCondition()) : nullptr;
  if (!test) return unknown;
  const CmpInst::Predicate goes_on =
      loop.contains(branch->getSuccessor(0)) ? test->getPredicate() : test->getInversePredicate();
  if (goes_on == CmpInst::ICMP_EQ) return unknown;
  const unsigned smaller = ICmpInst::isGT(goes_on) || ICmpInst::isGE(goes_on) ? 1 : 0;
  const auto gap_at = [&](std::int64_t iteration) {
    moment when;
    when.loop = &loop;
    when.iteration = constant(iteration);
    const auto side = [&](unsigned index) {
      return test->isUnsigned() ? natural(test->getOperand(index), when) : of(test->getOperand(index), when);
    };
    return add(operation::subtract, add(operation::subtract, side(smaller), side(1 - smaller)),
               constant(CmpInst::isNonStrictPredicate(goes_on) ? 1 : 0));
  };
  return add(operation::trips, gap_at(0), gap_at(1), 0, goes_on == CmpInst::ICMP_NE ? 1 : 0);
}

step work_steps::of(Value* value, moment& when) {
  if (!value->getType()->isIntOrPtrTy() || bits_of(value) > 64) return unknown;
  if (const auto* number = dyn_cast<ConstantInt>(value)) return constant(number->getSExtValue());
  if (isa<ConstantPointerNull>(value)) return constant(0);
  auto* instruction = dyn_cast<Instruction>(value);
  if (!instruction) return unknown;
  if (when.loop && !when.loop->contains(instruction)) return of(value);
  if (const auto [known, is_new] = when.known.try_emplace(value, unknown); !is_new) return known->second;
  if (steps_.size() > most_steps || depth_ == deepest_expression) return unknown;
  ++depth_;
  const step result = computed(*instruction, when);
  --depth_;
  return when.known[value] =
             result == unknown ? unknown : add(operation::as_signed, result, 0, 0, bits_of(value));
}

step work_steps::natural(Value* value, moment& when) {
  return add(operation::as_unsigned, of(value, when), 0, 0, std::min(bits_of(value), 64U));
}

step work_steps::computed(Instruction& instruction, moment& when) {
  if (const auto field = fields_.find(&instruction); field != fields_.end())
    return add(operation::field, field->second.bytes, 0, 0, field->second.offset);
  const auto operand = [&](unsigned index) { return of(instruction.getOperand(index), when); };
  const auto of_signed = [&](operation what) { return add(what, operand(0), operand(1)); };
  const auto of_unsigned = [&](operation what) {
    return add(what, natural(instruction.getOperand(0), when), natural(instruction.getOperand(1), when));
  };
  if (const auto plain = integer_operation_of<operation>(instruction))
    return plain->is_natural ? of_unsigned(plain->what) : of_signed(plain->what);
  switch (instruction.getOpcode()) {
    case Instruction::Or: return of_signed(operation::bit_or);
    case Instruction::Xor: return of_signed(operation::bit_xor);
    case Instruction::Trunc:
    case Instruction::SExt:
    case Instruction::Freeze:
    case Instruction::IntToPtr:
    case Instruction::PtrToInt: return operand(0);
    case Instruction::ZExt: return natural(instruction.getOperand(0), when);
    case Instruction::ICmp:
      return compared(cast<ICmpInst>(instruction).getPredicate(), instruction.getOperand(0),
                      instruction.getOperand(1), when);
    case Instruction::GetElementPtr:
      return add(operation::add, operand(0), offset_of(cast<GEPOperator>(instruction), when));
    case Instruction::Select:
      // A condition that data decides must not be settled by a toss.
      if (bits_of(&instruction) == 1 && operand(0) == unknown) return unknown;
      return add(operation::select, operand(0), operand(1), operand(2));
    case Instruction::PHI: return of_phi(cast<PHINode>(instruction), when);
    case Instruction::Call: return of_call(cast<CallInst>(instruction), when);
    default: return unknown;
  }
}

step work_steps::compared(CmpInst::Predicate predicate, Value* left, Value* right, moment& when) {
  if (predicate == CmpInst::ICMP_NE || CmpInst::isNonStrictPredicate(predicate))
    return add(operation::equal, compared(CmpInst::getInversePredicate(predicate), left, right, when),
               constant(0));
  if (ICmpInst::isGT(predicate)) std::swap(left, right);
  const auto side = [&](Value* value) {
    return CmpInst::isUnsigned(predicate) ? natural(value, when) : of(value, when);
  };
  return add(predicate == CmpInst::ICMP_EQ ? operation::equal : operation::less, side(left), side(right));
}

step work_steps::offset_of(const GEPOperator& address, moment& when) {
  SmallMapVector<Value*, APInt, 4> indices;
  APInt bytes(64, 0);
  if (!address.collectOffset(layout_, 64, indices, bytes)) return unknown;
  step sum = constant(bytes.getSExtValue());
  for (const auto& [index, size] : indices)
    sum = add(operation::add, sum, add(operation::multiply, of(index, when), constant(size.getSExtValue())));
  return sum;
}

step work_steps::of_call(CallInst& call, moment& when) {
  const auto choose = [&](CmpInst::Predicate predicate, step otherwise, step chosen) {
    return add(operation::select, compared(predicate, call.getOperand(0), call.getOperand(1), when), chosen,
               otherwise);
  };
  const auto operand = [&](unsigned index) { return of(call.getOperand(index), when); };
  if (const auto* extreme = dyn_cast<MinMaxIntrinsic>(&call)) {
    if (operand(0) == unknown || operand(1) == unknown) return unknown;
    return choose(extreme->getPredicate(), operand(1), operand(0));
  }
  if (call.getIntrinsicID() == Intrinsic::usub_sat)
    return choose(CmpInst::ICMP_UGT, constant(0), add(operation::subtract, operand(0), operand(1)));
  const std::optional<builtin> which = builtin_of(call);
  if (!which || *which > builtin::sub_group_lane) return unknown;

  const int axis = call.arg_empty() ? 0 : *constant_argument<int>(call, 0);
  const auto along = [&](operation what, int at) { return add(what, 0, 0, 0, at); };
  const auto local_id = [&](int at) {
    return add(operation::remainder, along(operation::global_id, at), along(operation::local_size, at));
  };
  switch (*which) {
    case builtin::global_id: return along(operation::global_id, axis);
    case builtin::global_size: return along(operation::global_size, axis);
    case builtin::local_id: return local_id(axis);
    case builtin::local_size: return along(operation::local_size, axis);
    case builtin::group_id:
      return add(operation::divide, along(operation::global_id, axis), along(operation::local_size, axis));
    case builtin::group_count:
      return add(operation::divide, along(operation::global_size, axis), along(operation::local_size, axis));
    case builtin::sub_group_width: return add(operation::sub_group_width);
    default: break;
  }
  step rank = local_id(2);
  for (const int at : {1, 0})
    rank =
        add(operation::add, add(operation::multiply, rank, along(operation::local_size, at)), local_id(at));
  return add(*which == builtin::sub_group_id ? operation::divide : operation::remainder, rank,
             add(operation::sub_group_width));
}

step work_steps::of_phi(PHINode& phi, moment& when) {
  if (loops_.isLoopHeader(phi.getParent())) return of_counter(phi, *loops_.getLoopFor(phi.getParent()), when);
  // Which way the sampled iteration came says nothing of another.
  if (when.loop) return unknown;
  step result = of(phi.getIncomingValue(0));
  for (unsigned index = 1; index < phi.getNumIncomingValues(); ++index) {
    const step may_come =
        add(operation::less, constant(0), chance_of_edge(*phi.getIncomingBlock(index), *phi.getParent()));
    result = add(operation::select, may_come, of(phi.getIncomingValue(index)), result);
  }
  return result;
}

step work_steps::of_counter(PHINode& phi, const Loop& loop, moment& when) {
  using namespace PatternMatch;
  if ((when.loop && when.loop != &loop) || !loop.getLoopLatch() || !loop.getLoopPredecessor()) return unknown;
  Value* const next = phi.getIncomingValueForBlock(loop.getLoopLatch());
  Value* amount = nullptr;
  step stride = unknown;
  if (match(next, m_c_Add(m_Specific(&phi), m_Value(amount)))) {
    stride = of(amount, when);
  } else if (match(next, m_Sub(m_Specific(&phi), m_Value(amount)))) {
    stride = add(operation::subtract, constant(0), of(amount, when));
  } else if (const auto* address = dyn_cast<GEPOperator>(next); address && address->getOperand(0) == &phi) {
    stride = offset_of(*address, when);
  }
  if (stride == unknown) return unknown;
  return add(operation::add, of(phi.getIncomingValueForBlock(loop.getLoopPredecessor())),
             add(operation::multiply, stride, when.loop ? when.iteration : iterations_.lookup(&loop)));
}

}  // namespace spoke::codegen
