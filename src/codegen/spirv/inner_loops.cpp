#include "codegen/core/functions.hpp"
#include "codegen/spirv/instructions.hpp"
#include "codegen/spirv/steps.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace spoke::codegen::spirv {
namespace {

using namespace llvm;

bool calls(const Instruction& instruction, StringRef part_of_name) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  return call && call->getCalledFunction() && call->getCalledFunction()->getName().contains(part_of_name);
}

/// All that may differ within a work-group, and more.
SmallSetVector<const Value*, 32> differing_values(Function& entry, const LoopInfo& loops) {
  SmallSetVector<const Value*, 32> found;
  for (const Instruction& one : instructions(entry)) {
    const bool is_common = isa<IntrinsicInst>(one) || calls(one, "Workgroup") || calls(one, "GlobalSize");
    if (isa<AllocaInst>(one) || one.isAtomic() || (isa<CallInst>(one) && !is_common) ||
        (isa<PHINode>(one) && !loops.isLoopHeader(one.getParent())))
      found.insert(&one);
  }
  for (std::size_t next = 0; next < found.size(); ++next) found.insert_range(found[next]->users());
  return found;
}

bool has_barrier(const Loop& loop) {
  return any_of(loop.blocks(), [](const BasicBlock* block) {
    return any_of(*block, [](const Instruction& one) { return calls(one, "ControlBarrier"); });
  });
}

void tie_to_work_item(const Loop& loop) {
  BasicBlock* last = loop.getExitingBlock();
  auto* branch = last ? dyn_cast<BranchInst>(last->getTerminator()) : nullptr;
  if (!branch || has_barrier(loop)) return;
  IRBuilder<> builder(branch);
  Value* id =
      pure_instruction(builder, "BuiltInGlobalInvocationId", builder.getInt64Ty(), {builder.getInt32(0)});
  Value* never = builder.CreateICmpEQ(id, builder.getInt64(-1));
  branch->setCondition(builder.CreateXor(branch->getCondition(), never));
}

}  // namespace

void disguise_inner_loops(kernel_module& kernel) {
  for (Function* function : defined_functions(*kernel.module)) {
    const DominatorTree dominators(*function);
    const LoopInfo loops(dominators);
    const auto differing = differing_values(*function, loops);
    const auto may_part = [&](const Loop& loop) {
      SmallVector<BasicBlock*> exits;
      loop.getExitingBlocks(exits);
      return !has_barrier(loop) && any_of(exits, [&](const BasicBlock* block) {
        return differing.contains(block->getTerminator()) || !loop.getLoopLatch() ||
               !dominators.dominates(block, loop.getLoopLatch());
      });
    };
    for (const Loop* loop : loops.getLoopsInPreorder()) {
      // A kept function may be called from such a loop.
      bool is_at_risk = function != kernel.entry;
      for (const Loop* outer = loop->getParentLoop(); outer && !is_at_risk; outer = outer->getParentLoop())
        is_at_risk = may_part(*outer);
      if (is_at_risk && loop->isInnermost()) tie_to_work_item(*loop);
    }
  }
}

}  // namespace spoke::codegen::spirv
