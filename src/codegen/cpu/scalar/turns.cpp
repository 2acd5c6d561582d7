#include "codegen/cpu/scalar/turns.hpp"

#include "codegen/core/errors.hpp"
#include "codegen/cpu/scalar/prepare.hpp"
#include "codegen/cpu/scalar/region.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/CodeExtractor.h>

namespace spoke::codegen::cpu {

using namespace llvm;

namespace {

/// What must stay in the region itself.
bool stays(const Instruction& instruction) {
  return joins_lanes(instruction) || isa<AllocaInst, ReturnInst>(instruction);
}

void give_own_blocks(Function& region) {
  for (AllocaInst* variable : variables_of(region)) variable->moveBefore(region.front().begin());
  region.front().splitBasicBlock(region.front().getFirstNonPHIOrDbgOrAlloca());
  for (Instruction* fixed : to_vector(make_pointer_range(make_filter_range(instructions(region), stays)))) {
    if (isa<AllocaInst>(fixed)) continue;
    fixed->getParent()->splitBasicBlock(fixed);
    if (!fixed->isTerminator()) fixed->getParent()->splitBasicBlock(fixed->getNextNode());
  }
}

/// The longest stretches that have one entry and hold nothing that stays, each under its first block.
MapVector<BasicBlock*, SmallVector<BasicBlock*>> find_stretches(Function& region) {
  const ReversePostOrderTraversal<Function*> order(&region);
  const auto is_fixed = [](const BasicBlock* block) {
    return block->isEntryBlock() || stays(block->front());
  };
  SmallPtrSet<BasicBlock*, 16> starts;
  DenseMap<BasicBlock*, BasicBlock*> start_of;
  // A block continues its predecessors' stretch, until a back edge shows that they are in different ones.
  for (bool changed = true; std::exchange(changed, false);) {
    start_of.clear();
    for (BasicBlock* block : order) {
      const auto seen =
          find_if(predecessors(block), [&](BasicBlock* before) { return start_of.contains(before); });
      const bool is_start = is_fixed(block) || is_fixed(*seen) || starts.contains(block);
      BasicBlock* start = is_start ? block : start_of[*seen];
      start_of[block] = start;
    }
    for (BasicBlock* block : order) {
      const auto comes_from_outside = [&](BasicBlock* before) { return start_of[before] != start_of[block]; };
      if (start_of[block] == block || none_of(predecessors(block), comes_from_outside)) continue;
      starts.insert(block);
      changed = true;
      break;
    }
  }
  MapVector<BasicBlock*, SmallVector<BasicBlock*>> stretches;
  for (BasicBlock* block : order) {
    if (!is_fixed(block)) stretches[start_of[block]].push_back(block);
  }
  return stretches;
}

}  // namespace

std::vector<Function*> make_lanes_take_turns(Function& region, processor& cpu) {
  if (none_of(instructions(region), joins_lanes) || !may_spin(cpu.loops(region))) return {};
  give_own_blocks(region);
  cpu.forget(region);
  std::vector<SmallVector<BasicBlock*>> spinning;
  for (auto& entry : find_stretches(region)) {
    SmallVector<BasicBlock*>& stretch = entry.second;
    const SmallPtrSet<const BasicBlock*, 16> inside(from_range, stretch);
    const auto spins_inside = [&](const Loop* loop) {
      return all_of(loop->blocks(), [&](const BasicBlock* block) { return inside.contains(block); }) &&
             may_spin(*loop);
    };
    if (any_of(cpu.loops(region).getLoopsInPreorder(), spins_inside)) spinning.push_back(std::move(stretch));
  }
  std::vector<Function*> turns;
  for (const SmallVector<BasicBlock*>& stretch : spinning) {
    Function* turn = CodeExtractor(stretch).extractCodeRegion(CodeExtractorAnalysisCache(region));
    if (!turn) internal_error("the code around a lock cannot be set apart");
    turns.push_back(turn);
  }
  drop_hints(region);
  cpu.run(region, "simplifycfg");
  return turns;
}

}  // namespace spoke::codegen::cpu
