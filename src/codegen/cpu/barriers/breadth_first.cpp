#include "codegen/cpu/barriers/breadth_first.hpp"

#include "codegen/core/builtins.hpp"
#include "codegen/cpu/planning/access_plan.hpp"
#include "codegen/cpu/scalar/region.hpp"

#include <spoke/builtins.hpp>

#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Local.h>

namespace spoke::codegen::cpu {

using namespace llvm;

namespace {

/// Each is loaded and stored in every iteration.
constexpr unsigned most_carried_values = 8;
constexpr unsigned fewest_trips = 5;
/// A shorter step leaves no gap that matters.
constexpr std::int64_t shortest_step = 64;

struct strided_loop {
  /// The last block that the whole group runs: the preheader, or the one that tests whether to enter it.
  BasicBlock* guard;
  BasicBlock* preheader;
  BasicBlock* header;
  BasicBlock* latch;
  BasicBlock* exit;
  /// The phis that take the same step in every work-item and iteration.
  SmallVector<PHINode*> counters;
  /// The loop runs while `leader` is below `bound`.
  PHINode* leader = nullptr;
  CmpInst::Predicate below = CmpInst::ICMP_ULT;
  Value* bound = nullptr;
};

bool can_hoist(const Instruction& instruction) {
  return loads_launch_constant(instruction) ||
         (!instruction.mayReadOrWriteMemory() && instruction.getType()->isIntOrPtrTy() &&
          isSafeToSpeculativelyExecute(&instruction));
}

/// The step of a phi that counts upwards, or null.
Value* step_of(PHINode& phi, const Loop& loop) {
  auto* next = dyn_cast<Instruction>(phi.getIncomingValueForBlock(loop.getLoopLatch()));
  if (!next || next->getNumOperands() != 2 || !is_contained(next->operand_values(), &phi)) return nullptr;
  Value* step = next->getOperand(next->getOperand(0) == &phi ? 1 : 0);
  const bool adds = isa<GetElementPtrInst>(next) || next->getOpcode() == Instruction::Add;
  return adds && loop.isLoopInvariant(step) ? step : nullptr;
}

/// Finds the counter that decides whether a work-item runs an iteration, the first one included.
bool find_leader(strided_loop& found, const Loop& loop, const pattern_analysis& group) {
  const auto* test = dyn_cast<ICmpInst>(branch_condition(*found.latch));
  if (!test) return false;
  const bool repeats_if_true = found.latch->getTerminator()->getSuccessor(0) == found.header;
  for (PHINode* counter : found.counters) {
    const Value* next = counter->getIncomingValueForBlock(found.latch);
    if (!is_contained(test->operand_values(), next)) continue;
    found.leader = counter;
    found.below = repeats_if_true ? test->getPredicate() : test->getInversePredicate();
    found.bound = test->getOperand(test->getOperand(0) == next ? 1 : 0);
    if (test->getOperand(0) != next) found.below = CmpInst::getSwappedPredicate(found.below);
    ScalarEvolution& evolution = group.evolution;
    return (ICmpInst::isLT(found.below) || ICmpInst::isLE(found.below)) &&
           loop.isLoopInvariant(found.bound) && group[found.bound].is_uniform() &&
           evolution.isLoopEntryGuardedByCond(
               &loop, found.below, evolution.getSCEV(counter->getIncomingValueForBlock(found.preheader)),
               evolution.getSCEV(found.bound));
  }
  return false;
}

std::optional<strided_loop> match(const Loop& loop, const pattern_analysis& group,
                                  const pattern_analysis& lanes) {
  BasicBlock* preheader = loop.getLoopPreheader();
  strided_loop found{preheader, preheader, loop.getHeader(), loop.getLoopLatch(), loop.getUniqueExitBlock(),
                     {}};
  if (loop.getExitingBlock() != found.latch) return std::nullopt;
  if (!group.control().runs_unmasked(preheader)) {
    found.guard = preheader->getSinglePredecessor();
    if (!found.guard || !group.control().runs_unmasked(found.guard) || !branch_condition(*found.guard) ||
        isa<PHINode>(preheader->front()))
      return std::nullopt;
    // Anything else that the preheader computes will seem to vary, which an index must not.
    const auto is_movable = [](const Instruction& instruction) {
      return can_hoist(instruction) ||
             (instruction.getType()->isFloatingPointTy() && !instruction.mayHaveSideEffects() &&
              none_of(instruction.users(),
                      [](const User* user) { return can_hoist(*cast<Instruction>(user)); }));
    };

    const bool rejoins = is_contained(successors(found.guard), found.exit->getSingleSuccessor());
    if (!rejoins || !all_of(drop_end(*preheader), is_movable)) return std::nullopt;
  }

  for (PHINode& phi : found.header->phis()) {
    const Value* step = step_of(phi, loop);
    if (step && group[step].is_uniform()) found.counters.push_back(&phi);
  }
  if (!find_leader(found, loop, group)) return std::nullopt;
  // The work-items take turns, so none overshoots the bound by more than it would have alone.
  const auto* step = dyn_cast<ConstantInt>(step_of(*found.leader, loop));
  const bool strides = lanes[found.leader].stride > 0 && (!step || step->getSExtValue() >= shortest_step);

  bool streams = false;
  for (const BasicBlock* block : loop.blocks()) {
    for (const Instruction& instruction : *block) {
      if (builtin_of(instruction)) return std::nullopt;
      const Value* pointer = getLoadStorePointerOperand(&instruction);
      streams |= pointer && !loop.isLoopInvariant(pointer) && lanes[pointer].stride > 0 &&
                 lanes[pointer].stride < cache_line && memory_behind(pointer) == memory_kind::anywhere;
    }
  }
  const unsigned most_trips = group.evolution.getSmallConstantMaxTripCount(&loop);
  const bool is_worthwhile = strides && streams && (most_trips == 0 || most_trips >= fewest_trips) &&
                             range_size(found.header->phis()) - found.counters.size() <= most_carried_values;
  return is_worthwhile ? std::optional(found) : std::nullopt;
}

/// Leaves the values that only some work-items compute in variables.
void demote_values(const strided_loop& loop) {
  for (Instruction& instruction : make_early_inc_range(drop_end(*loop.preheader))) {
    if (loop.guard != loop.preheader && can_hoist(instruction)) {
      instruction.moveBefore(loop.guard->getTerminator()->getIterator());
      instruction.dropUBImplyingAttrsAndMetadata({LLVMContext::MD_invariant_load});
    }
  }
  SmallVector<Instruction*> prepared;
  if (loop.guard != loop.preheader) append_range(prepared, make_pointer_range(drop_end(*loop.preheader)));

  for (PHINode* phi : to_vector(make_pointer_range(loop.header->phis()))) {
    if (is_contained(loop.counters, phi)) continue;
    // What would have entered another iteration is also the loop's result, so one variable holds both.
    SmallVector<PHINode*> results;
    for (PHINode& result : loop.exit->phis()) {
      if (result.getIncomingValue(0) == phi->getIncomingValueForBlock(loop.latch)) results.push_back(&result);
    }
    AllocaInst* variable = DemotePHIToStack(phi);
    if (!variable) continue;
    for (PHINode* result : results) {
      IRBuilder<> builder(loop.exit, loop.exit->getFirstInsertionPt());
      result->replaceAllUsesWith(builder.CreateLoad(result->getType(), variable));
      result->eraseFromParent();
    }
  }
  for (PHINode* result : to_vector(make_pointer_range(loop.exit->phis()))) DemotePHIToStack(result);
  for (Instruction* value : prepared) DemoteRegToStack(*value);
}

/// Work-items that have finished idle until a round starts for which none has voted:
///
///   guard -> [preheader] -> round: barrier; if (!any) leave; if (below bound) { header ... latch }; step ->
///   round
void rewrite(const strided_loop& loop) {
  demote_values(loop);
  Function& body = *loop.header->getParent();
  IRBuilder<> builder(body.getContext());
  const auto new_block = [&] { return BasicBlock::Create(body.getContext(), "", &body); };
  BasicBlock* start = new_block();
  BasicBlock* round = new_block();
  BasicBlock* turn = new_block();
  BasicBlock* again = new_block();
  BasicBlock* step = new_block();
  BasicBlock* leave = new_block();
  const auto vote = [&](BasicBlock* block) {
    builder.SetInsertPoint(block->getTerminator());
    builder.CreateStore(builder.getInt32(1),
                        builder.CreateConstInBoundsGEP1_64(
                            builder.getInt8Ty(), argument(body, parameter::state_out), vote_offset));
  };

  Value* entered = builder.getTrue();
  BasicBlock* skipped = nullptr;
  if (loop.guard != loop.preheader) {
    Instruction* test = loop.guard->getTerminator();
    skipped = test->getSuccessor(test->getSuccessor(0) == loop.preheader ? 1 : 0);
    builder.SetInsertPoint(test);
    entered = test->getSuccessor(0) == loop.preheader ? test->getOperand(0)
                                                      : builder.CreateNot(test->getOperand(0));
    test->replaceSuccessorWith(skipped, start);
    skipped->replacePhiUsesWith(loop.guard, leave);
  }
  loop.preheader->getTerminator()->replaceSuccessorWith(loop.header, start);
  vote(loop.preheader);

  BranchInst::Create(round, start);

  builder.SetInsertPoint(round);

  Function* barrier = body.getParent()->getFunction(symbol_of(builtin::group_barrier));
  builder.CreateCall(barrier, builder.getInt32(static_cast<int>(scope::work_group)));
  Value* votes = builder.CreateLoad(
      builder.getInt32Ty(), builder.CreateConstInBoundsGEP1_64(
                                builder.getInt8Ty(), argument(body, parameter::state_in), vote_offset));
  builder.CreateCondBr(builder.CreateIsNull(votes), leave, turn);
  builder.SetInsertPoint(turn);
  builder.CreateCondBr(
      builder.CreateLogicalAnd(entered, builder.CreateICmp(loop.below, loop.leader, loop.bound)), loop.header,
      step);

  loop.latch->getTerminator()->replaceSuccessorWith(loop.header, again);
  loop.latch->getTerminator()->replaceSuccessorWith(loop.exit, step);
  BranchInst::Create(step, again);
  vote(again);

  for (PHINode* counter : loop.counters) {
    Instruction* next = cast<Instruction>(counter->getIncomingValueForBlock(loop.latch))->clone();
    next->dropPoisonGeneratingFlags();
    next->insertInto(step, step->end());
    counter->moveBefore(round->begin());
    counter->replaceIncomingBlockWith(loop.preheader, start);
    counter->replaceIncomingBlockWith(loop.latch, step);
    counter->setIncomingValueForBlock(step, next);
  }
  BranchInst::Create(round, step);

  if (skipped) {
    BranchInst::Create(loop.exit, skipped, entered, leave);
  } else {
    BranchInst::Create(loop.exit, leave);
  }
}

}  // namespace

unsigned run_loops_breadth_first(Function& body, processor& cpu) {
  std::vector<strided_loop> chosen;
  const pattern_analysis group(body, cpu, {});
  const pattern_analysis lanes(body, cpu, {cpu.lanes()});
  for (const Loop* loop : group.loops.getLoopsInPreorder()) {
    if (const auto found = match(*loop, group, lanes)) chosen.push_back(*found);
  }
  for (const strided_loop& loop : chosen) rewrite(loop);
  if (!chosen.empty()) cpu.run(body, "mem2reg");
  return chosen.size();
}

}  // namespace spoke::codegen::cpu
