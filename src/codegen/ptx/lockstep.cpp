#include "codegen/ptx/lockstep.hpp"

#include "codegen/ptx/machine.hpp"

#include <llvm/Analysis/CFG.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

namespace spoke::codegen::ptx {
namespace {

using llvm::BasicBlock;
using llvm::Instruction;
using llvm::Value;

/// Builds the copy that runs work-items in step.
class lockstep_copier {
public:
  lockstep_copier(Instruction& item, unsigned count)
      : function_(*item.getFunction()), varying_(varying_with(item)), copies_(count) {
    for (const auto [number, copy] : llvm::enumerate(copies_))
      copy[&item] = llvm::ConstantInt::get(item.getType(), number);
  }

  /// Returns its first block.
  BasicBlock* copy(llvm::ArrayRef<BasicBlock*> blocks, BasicBlock* on_disagreement) {
    for (const BasicBlock* block : blocks)
      share(block, BasicBlock::Create(function_.getContext(), "", &function_));
    for (const BasicBlock* block : blocks) {
      for (const Instruction& instruction : *block) repeat(instruction);
    }
    for (const auto& [instruction, item] : made_) {
      llvm::RemapInstruction(instruction, copies_[item],
                             llvm::RF_IgnoreMissingLocals | llvm::RF_NoModuleLevelChanges);
    }
    for (const BasicBlock* block : blocks) {
      if (varying_.contains(block->getTerminator())) require_agreement(*block, on_disagreement);
    }
    return copy_of(*blocks.front());
  }

private:
  BasicBlock* copy_of(const BasicBlock& block) { return llvm::cast<BasicBlock>(copies_[0][&block]); }

  void share(const Value* original, Value* copy) {
    for (llvm::ValueToValueMapTy& item : copies_) item[original] = copy;
  }

  void repeat(const Instruction& original) {
    if (copies_[0].count(&original) != 0) return;
    const bool once = original.isTerminator() || !varying_.contains(&original);
    for (unsigned item = 0; item < (once ? 1 : copies_.size()); ++item) {
      Instruction* copy = original.clone();
      BasicBlock* block = copy_of(*original.getParent());
      copy->insertInto(block, block->end());
      made_.emplace_back(copy, item);
      copies_[item][&original] = copy;
      if (once) share(&original, copy);
    }
  }

  /// The copy of the branch already follows the first work-item.
  void require_agreement(const BasicBlock& block, BasicBlock* on_disagreement) {
    const Value* condition = llvm::cast<llvm::BranchInst>(block.getTerminator())->getCondition();
    BasicBlock* test = copy_of(block);
    BasicBlock* agreed = test->splitBasicBlock(test->getTerminator());
    test->getTerminator()->eraseFromParent();
    llvm::IRBuilder<> builder(test);
    Value* same = builder.getTrue();
    for (llvm::ValueToValueMapTy& item : llvm::drop_begin(copies_)) {
      same = builder.CreateAnd(builder.CreateICmpEQ(item[condition], copies_[0][condition]), same);
    }
    builder.CreateCondBr(same, agreed, on_disagreement);
  }

  llvm::Function& function_;
  instruction_set varying_;
  std::vector<llvm::ValueToValueMapTy> copies_;
  std::vector<std::pair<Instruction*, unsigned>> made_;
};

/// Makes the blocks a loop, entered through `entrance`, that runs `count` work-items. Returns the item's
/// number.
Value* loop_over_items(llvm::ArrayRef<BasicBlock*> blocks, BasicBlock* entrance, unsigned count) {
  llvm::Function* function = entrance->getParent();
  llvm::LLVMContext& context = function->getContext();
  auto* next = BasicBlock::Create(context, "next_item", function);
  auto* done = BasicBlock::Create(context, "done", function);
  for (BasicBlock* block : blocks) {
    if (!llvm::isa<llvm::ReturnInst>(block->getTerminator())) continue;
    block->getTerminator()->eraseFromParent();
    llvm::IRBuilder<>(block).CreateBr(next);
  }
  llvm::IRBuilder<>(entrance).CreateBr(blocks.front());
  llvm::IRBuilder<>(done).CreateRetVoid();

  llvm::IRBuilder<> builder(&blocks.front()->front());
  llvm::PHINode* item = builder.CreatePHI(builder.getInt32Ty(), 2);
  builder.SetInsertPoint(next);
  Value* following = builder.CreateNUWAdd(item, builder.getInt32(1));
  item->addIncoming(builder.getInt32(0), entrance);
  item->addIncoming(following, next);

  // This path serves only the edges of a range, so it should stay small.
  auto* properties = llvm::MDNode::getDistinct(
      context,
      {nullptr, llvm::MDNode::get(context, llvm::MDString::get(context, "llvm.loop.unroll.disable"))});
  properties->replaceOperandWith(0, properties);
  builder.CreateCondBr(builder.CreateICmpULT(following, builder.getInt32(count)), blocks.front(), done)
      ->setMetadata(llvm::LLVMContext::MD_loop, properties);
  return item;
}

}  // namespace

instruction_set spread(const llvm::Function& function, llvm::function_ref<bool(const Instruction&)> is_seed) {
  instruction_set reached;
  for (const Instruction& instruction : llvm::instructions(function)) {
    if (is_seed(instruction)) reached.insert(&instruction);
  }
  for (std::size_t next = 0; next < reached.size(); ++next) {
    for (const llvm::User* user : reached[next]->users()) reached.insert(llvm::cast<Instruction>(user));
  }
  return reached;
}

bool has_effect(const Instruction& instruction) {
  namespace id = llvm::Intrinsic;
  const auto* known = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  const auto shared = {id::assume, id::experimental_noalias_scope_decl};
  const auto barriers = {id::nvvm_barrier_cta_sync_aligned_all, id::nvvm_bar_warp_sync};
  if (known && (llvm::is_contained(shared, known->getIntrinsicID()) ||
                llvm::is_contained(barriers, known->getIntrinsicID())))
    return false;
  return instruction.mayWriteToMemory();
}

instruction_set varying_with(const Instruction& item) {
  return spread(*item.getFunction(), [&](const Instruction& one) {
    return &one == &item || llvm::isa<llvm::AllocaInst>(one) || has_effect(one);
  });
}

block_set part_from(BasicBlock* head, const llvm::PostDominatorTree& post_dominators) {
  const BasicBlock* meeting = post_dominators[head]->getIDom()->getBlock();
  if (!meeting) return {};
  block_set part;
  part.insert(head);
  for (std::size_t next = 0; next < part.size(); ++next) {
    for (BasicBlock* successor : llvm::successors(part[next])) {
      if (successor == head || (successor != meeting && llvm::any_of(*successor, is_convergent))) return {};
      if (successor != meeting) part.insert(successor);
    }
  }
  llvm::SmallVector<std::pair<const BasicBlock*, const BasicBlock*>> back_edges;
  llvm::FindFunctionBackedges(*head->getParent(), back_edges);
  return llvm::any_of(
             back_edges,
             [&](const auto& edge) { return edge.second != head && llvm::is_contained(part, edge.second); })
             ? block_set{}
             : part;
}

void run_in_lockstep(Instruction& item, unsigned count) {
  llvm::Function& function = *item.getFunction();
  const auto blocks = llvm::to_vector(llvm::make_pointer_range(function));
  auto* one_by_one = BasicBlock::Create(function.getContext(), "one_by_one", &function);
  BasicBlock* in_step = lockstep_copier(item, count).copy(blocks, one_by_one);
  in_step->moveBefore(blocks.front());
  for (Instruction& instruction : llvm::make_early_inc_range(*blocks.front())) {
    if (llvm::isa<llvm::AllocaInst>(instruction)) instruction.moveBefore(in_step->begin());
  }
  item.replaceAllUsesWith(loop_over_items(blocks, one_by_one, count));
  item.eraseFromParent();
}

}  // namespace spoke::codegen::ptx
