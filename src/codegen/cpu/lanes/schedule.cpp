#include "codegen/cpu/lanes/schedule.hpp"

#include "codegen/core/errors.hpp"
#include "codegen/cpu/scalar/region.hpp"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>

namespace spoke::codegen::cpu {

using namespace llvm;

namespace {

/// Up to this many harmless instructions cost less than a test that may be mispredicted.
constexpr unsigned cheap_block_size = 12;

/// Whether it is wrong or wasteful to run the step for no lane at all.
bool needs_a_lane(const schedule::step& step) {
  if (step.inner || (step.successors.size() == 2 && !step.diverges)) return true;
  unsigned size = 0;
  for (const Instruction& instruction : *step.block) {
    if (isa<PHINode>(instruction) || instruction.isTerminator()) continue;
    if (instruction.mayReadOrWriteMemory() || !isSafeToSpeculativelyExecute(&instruction)) return true;
    size += isa<CallInst>(instruction) ? 4 : 1;
  }
  return size > cheap_block_size;
}

}  // namespace

Value* branch_condition(const BasicBlock& block) {
  const auto* branch = dyn_cast<BranchInst>(block.getTerminator());
  return branch && branch->isConditional() ? branch->getCondition() : nullptr;
}

schedule::schedule(Function& function, const DominatorTree& dominators, const LoopInfo& loops) {
  const ReversePostOrderTraversal<Function*> traversal(&function);
  build_level(nullptr, std::vector(traversal.begin(), traversal.end()), dominators, loops);
  for (const BasicBlock* block : blocks_) {
    if (any_of(*block, changes_memory)) changing_.insert(block);
  }
}

void schedule::build_level(const Loop* loop, ArrayRef<BasicBlock*> forward_order,
                           const DominatorTree& dominators, const LoopInfo& loops) {
  // A block of an inner loop is represented by that loop's header.
  const auto representative = [&](BasicBlock* block) {
    for (const Loop* inner = loops.getLoopFor(block); inner != loop; inner = inner->getParentLoop()) {
      block = inner->getHeader();
    }
    return block;
  };
  BasicBlock* first = loop ? loop->getHeader() : forward_order.front();
  DenseMap<BasicBlock*, SmallVector<BasicBlock*, 2>> children;
  for (BasicBlock* block : forward_order) {
    if (block == first || (loop && !loop->contains(block)) || representative(block) != block) continue;
    children[representative(dominators[block]->getIDom()->getBlock())].push_back(block);
  }

  // Keeping together the blocks that one block dominates is what lets definitions still dominate their uses.
  level& body = levels_[loop];
  DenseMap<BasicBlock*, unsigned> positions;
  const auto visit = [&](const auto& self, BasicBlock* block, unsigned dominator) -> void {
    const unsigned position = positions[block] = body.steps.size();
    step& added = body.steps.emplace_back();
    added.block = block;
    added.dominator = dominator;
    if (position != 0) body.steps[dominator].dominated.push_back(position);
    if (const Loop* inner = loops.getLoopFor(block); inner != loop) {
      invariant(inner->getLoopPreheader() && inner->getLoopLatch() &&
                    (inner->hasNoExitBlocks() || inner->getUniqueExitBlock()),
                "each loop has a preheader, one latch and at most one exit block");
      added.inner = inner;
      build_level(inner, forward_order, dominators, loops);
    } else {
      blocks_.push_back(block);
    }
    for (BasicBlock* child : children.lookup(block)) self(self, child, position);
  };
  visit(visit, first, 0);

  for (step& from : body.steps) {
    SmallVector<BasicBlock*, 2> targets;
    if (from.inner) {
      from.inner->getUniqueExitBlocks(targets);
    } else {
      append_range(targets, successors(from.block));
    }
    for (BasicBlock* target : targets) {
      from.successors.push_back(target == first ? body.repeat() : positions.lookup_or(target, body.leave()));
    }
    if (targets.empty()) from.successors.push_back(body.leave());
  }
  for (unsigned position = 1; position < body.steps.size(); ++position) {
    step& reached = body.steps[position];
    reached.follows_dominator = all_of(seq(reached.dominator, position), [&](unsigned between) {
      return *max_element(body.steps[between].successors) <= position;
    });
  }
}

bool schedule::plan(function_ref<bool(const Value*)> is_uniform) {
  const std::size_t known_before = merging_.size() + after_change_.size();
  for (const Loop* loop : make_first_range(levels_)) plan_level(loop, is_uniform);
  unmasked_.clear();
  find_unmasked(level_of(nullptr));
  spread_changes(nullptr, false);
  return merging_.size() + after_change_.size() != known_before;
}

void schedule::plan_level(const Loop* loop, function_ref<bool(const Value*)> is_uniform) {
  level& body = levels_[loop];
  const unsigned count = body.leave() + 1;
  // Where other lanes may be waiting when control reaches each position.
  std::vector<BitVector> pending(count, BitVector(count));
  BitVector may_be_empty(count);

  for (unsigned position = 0; position < body.steps.size(); ++position) {
    step& current = body.steps[position];
    const auto go_on = [&](ArrayRef<unsigned> targets) {
      BitVector waiting = pending[position];
      for (const unsigned target : targets) {
        if (waiting[target] && target < body.repeat()) merging_.insert(body.steps[target].block);
        waiting.set(target);
      }
      const unsigned next = waiting.find_first();
      pending[next] |= waiting.reset(next);
      if (targets.size() != 1 || targets.front() != next || may_be_empty[position]) may_be_empty.set(next);
      return next;
    };

    current.alone = pending[position].none();
    current.diverges = current.successors.size() == 2 && !is_uniform(branch_condition(*current.block));
    if (current.follows_dominator) may_be_empty[position] = may_be_empty[current.dominator];
    if (current.alone) may_be_empty.reset(position);

    current.skip.reset();
    if (may_be_empty[position] && needs_a_lane(current)) {
      current.skip = go_on({});
      may_be_empty.reset(position);
    }
    current.next.clear();
    if (current.diverges) {
      current.next.push_back(go_on(current.successors));
    } else {
      for (const unsigned successor : current.successors) current.next.push_back(go_on(successor));
    }
  }

  body.diverges = pending[body.repeat()][body.leave()];
  if (loop && body.diverges) merging_.insert(loop->getUniqueExitBlock());
}

void schedule::find_unmasked(const level& body) {
  BitVector unmasked(body.steps.size());
  for (const auto& [position, current] : enumerate(body.steps)) {
    if (!current.alone && !(current.follows_dominator && unmasked[current.dominator])) continue;
    unmasked.set(position);
    if (!current.inner) {
      unmasked_.insert(current.block);
    } else if (!level_of(current.inner).diverges) {
      find_unmasked(level_of(current.inner));
    }
  }
}

bool schedule::spread_changes(const Loop* loop, bool changed_before) {
  const level& body = level_of(loop);
  const auto changes = [&](const BasicBlock* block) { return changing_.contains(block); };
  BitVector changed(body.leave() + 1);
  changed[0] = changed_before || (loop && any_of(loop->blocks(), changes));
  for (const auto& [position, current] : enumerate(body.steps)) {
    const bool before = changed[position];
    if (before) after_change_.insert(current.block);
    if (before && current.skip) changed.set(*current.skip);
    if (current.inner ? spread_changes(current.inner, before) : before || changes(current.block)) {
      for (const unsigned next : current.next) changed.set(next);
    }
  }
  // A divergent loop is left by way of its back edge.
  return changed[body.leave()] || changed[body.repeat()];
}

}  // namespace spoke::codegen::cpu
