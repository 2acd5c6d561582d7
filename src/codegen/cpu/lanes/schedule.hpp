// The order in which lanes that run in step visit a function's blocks.
//
// This is partial linearisation (Moll and Hack, PLDI 2018). A branch on which the lanes agree stays a branch.
// Where they may disagree, one side runs first under a mask and the other is left pending.
//
// The function must be in the form that `make_structured` leaves.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Analysis/LoopInfo.h>

#include <map>
#include <vector>

namespace spoke::codegen::cpu {

class schedule {
public:
  /// A block, or a whole inner loop. Steps refer to each other by their positions in their level.
  struct step {
    /// For an inner loop, its header.
    llvm::BasicBlock* block = nullptr;
    const llvm::Loop* inner = nullptr;
    llvm::SmallVector<unsigned, 2> successors;
    unsigned dominator = 0;
    llvm::SmallVector<unsigned, 2> dominated;
    /// Every lane that ran the dominator comes here.
    bool follows_dominator = false;

    /// No lane is waiting elsewhere in the level.
    bool alone = true;
    /// Whether the lanes may take different successors.
    bool diverges = false;
    /// Where control goes: one place if the lanes diverge, otherwise one for each successor.
    llvm::SmallVector<unsigned, 2> next;
    /// Set if no lane may be here and that must be tested: where control then goes.
    std::optional<unsigned> skip;
  };

  /// The body of one loop, or of the function. It has no cycles: its back edge and its ways out lead to two
  /// positions after the last step.
  struct level {
    std::vector<step> steps;
    /// Whether lanes may leave the loop in different iterations.
    bool diverges = false;

    unsigned repeat() const { return steps.size(); }
    unsigned leave() const { return steps.size() + 1; }
  };

  schedule(llvm::Function& function, const llvm::DominatorTree& dominators, const llvm::LoopInfo& loops);

  /// Plans the visits, given the conditions on which all lanes agree. Returns whether more blocks now merge
  /// or follow a change.
  bool plan(llvm::function_ref<bool(const llvm::Value*)> is_uniform);

  /// Null stands for the function.
  const level& level_of(const llvm::Loop* loop) const { return levels_.at(loop); }

  /// Every block, in the order of its first visit.
  llvm::ArrayRef<llvm::BasicBlock*> blocks() const { return blocks_; }

  /// Whether lanes may arrive by different edges, or from different iterations, and go on together.
  bool merges(const llvm::BasicBlock* block) const { return merging_.contains(block); }

  /// Whether the block is only ever run by all the lanes that entered the function.
  bool runs_unmasked(const llvm::BasicBlock* block) const { return unmasked_.contains(block); }

  /// Whether any lane may have changed memory by the time the block starts.
  bool follows_change(const llvm::BasicBlock* block) const { return after_change_.contains(block); }

private:
  void build_level(const llvm::Loop* loop, llvm::ArrayRef<llvm::BasicBlock*> forward_order,
                   const llvm::DominatorTree& dominators, const llvm::LoopInfo& loops);
  void plan_level(const llvm::Loop* loop, llvm::function_ref<bool(const llvm::Value*)> is_uniform);
  void find_unmasked(const level& body);
  bool spread_changes(const llvm::Loop* loop, bool changed_before);

  std::map<const llvm::Loop*, level> levels_;
  std::vector<llvm::BasicBlock*> blocks_;
  llvm::DenseSet<const llvm::BasicBlock*> merging_;
  llvm::DenseSet<const llvm::BasicBlock*> unmasked_;
  llvm::DenseSet<const llvm::BasicBlock*> changing_;
  llvm::DenseSet<const llvm::BasicBlock*> after_change_;
};

/// The condition of the block's branch, or null if it has none.
llvm::Value* branch_condition(const llvm::BasicBlock& block);

}  // namespace spoke::codegen::cpu
