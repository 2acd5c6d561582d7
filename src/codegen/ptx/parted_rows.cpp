#include "codegen/ptx/parted_rows.hpp"

#include "codegen/core/builtins.hpp"
#include "codegen/core/targets.hpp"
#include "codegen/passes/launch_geometry.hpp"
#include "codegen/passes/loop_entries.hpp"
#include "codegen/ptx/lockstep.hpp"
#include "codegen/ptx/machine.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace spoke::codegen::ptx {
namespace {

using llvm::BasicBlock;
using llvm::Instruction;
namespace intrinsic = llvm::Intrinsic;

/// The first that can take a minimum over a warp.
constexpr unsigned oldest_architecture = 80;

bool is_call_of(const Instruction& instruction, std::initializer_list<intrinsic::ID> any) {
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  return call != nullptr && llvm::is_contained(any, call->getIntrinsicID());
}

/// Whether its first operand is the lanes that take part.
bool names_lanes(const Instruction& instruction) {
  return is_call_of(instruction, {intrinsic::nvvm_bar_warp_sync, intrinsic::nvvm_vote_ballot_sync,
                                  intrinsic::nvvm_shfl_sync_idx_i32, intrinsic::nvvm_shfl_sync_bfly_i32});
}

bool waits_for_lanes(const Instruction& instruction) {
  return names_lanes(instruction) || is_call_of(instruction, {intrinsic::nvvm_barrier_cta_sync_aligned_all});
}

/// Lists where lanes must meet in `loop`, or in the function if it is null. A loop's meetings are neighbours,
/// and the last is at its latch, so that no lane starts a turn while another is still in the one before.
void list_meetings(llvm::ArrayRef<BasicBlock*> blocks, const llvm::LoopInfo& loops, const llvm::Loop* loop,
                   std::vector<Instruction*>& meetings) {
  const std::size_t earlier = meetings.size();
  for (BasicBlock* block : blocks) {
    const llvm::Loop* inner = loops.getLoopFor(block);
    if (inner == loop) {
      const auto first = llvm::find_if(*block, waits_for_lanes);
      if (first != block->end()) meetings.push_back(&*first);
    } else if (loops.isLoopHeader(block) && inner->getParentLoop() == loop) {
      list_meetings(blocks, loops, inner, meetings);
    }
  }
  invariant(loop == nullptr || loop->getLoopLatch() != nullptr, "each loop has one latch");
  if (loop != nullptr && meetings.size() > earlier && meetings.back()->getParent() != loop->getLoopLatch())
    meetings.push_back(loop->getLoopLatch()->getTerminator());
}

/// Waits before `place` until no lane is at a meeting with a lower number, and returns the lanes that are at
/// this one. A reduction or vote pairs with the one that other lanes run, wherever in the code they are.
llvm::Value* meet(Instruction& place, unsigned number) {
  BasicBlock* before = place.getParent();
  BasicBlock* after = llvm::SplitBlock(before, &place);
  BasicBlock* waiting = BasicBlock::Create(place.getContext(), "waiting", place.getFunction(), after);
  before->getTerminator()->eraseFromParent();

  llvm::IRBuilder<> builder(before);
  llvm::Value* everyone = builder.getInt32(~0U);
  builder.CreateCondBr(
      builder.CreateICmpEQ(builder.CreateIntrinsic(intrinsic::nvvm_activemask, {}), everyone), after,
      waiting);

  builder.SetInsertPoint(waiting);
  llvm::Value* lowest =
      builder.CreateIntrinsic(intrinsic::nvvm_redux_sync_umin, {builder.getInt32(number), everyone});
  llvm::Value* is_next = builder.CreateICmpEQ(lowest, builder.getInt32(number));
  llvm::Value* present = builder.CreateIntrinsic(intrinsic::nvvm_vote_ballot_sync, {everyone, is_next});
  builder.CreateCondBr(is_next, after, waiting);

  builder.SetInsertPoint(&place);
  llvm::PHINode* lanes = builder.CreatePHI(builder.getInt32Ty(), 2, "lanes");
  lanes->addIncoming(everyone, before);
  lanes->addIncoming(present, waiting);
  return lanes;
}

}  // namespace

bool rows_may_part(kernel_module& kernel) {
  using enum builtin;
  const std::uint32_t row = known_local_size(kernel.job)[0];
  if (architecture_of(kernel.job.target) < oldest_architecture || (row != 0 && row % warp_size == 0) ||
      known_sub_group_width(kernel.job) != warp_size ||
      !calls_any(*kernel.module, {sub_group_barrier, shuffle32, shuffle64, ballot64}) ||
      calls_any(*kernel.module, {segment_shuffle, segment_barrier}))
    return false;
  const auto from_local_id = [&](bool along_row) {
    return spread(*kernel.entry, [=](const Instruction& instruction) {
      return builtin_of(instruction) == local_id &&
             (constant_argument<unsigned>(llvm::cast<llvm::CallInst>(instruction), 0) == 0) == along_row;
    });
  };
  const instruction_set by_column = from_local_id(true);
  return llvm::any_of(from_local_id(false), [&](const Instruction* instruction) {
    return instruction->isTerminator() && !by_column.contains(instruction);
  });
}

void meet_in_program_order(kernel_module& kernel) {
  if (has_cycle_with_several_entries(*kernel.entry)) kernel.run_llvm_passes(join_loop_entries);
  kernel.run_llvm_passes("function(loop-simplify)");
  const llvm::DominatorTree dominators(*kernel.entry);
  const llvm::LoopInfo loops(dominators);
  std::vector<Instruction*> meetings;
  list_meetings(llvm::to_vector(llvm::ReversePostOrderTraversal(kernel.entry)), loops, nullptr, meetings);
  for (const auto [number, place] : llvm::enumerate(meetings)) {
    llvm::Value* lanes = meet(*place, number);
    for (Instruction& instruction : *place->getParent()) {
      if (names_lanes(instruction)) instruction.setOperand(0, lanes);
    }
  }
}

}  // namespace spoke::codegen::ptx
