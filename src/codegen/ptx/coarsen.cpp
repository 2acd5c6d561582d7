#include "codegen/ptx/coarsen.hpp"

#include "codegen/builtins.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/SCCIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

namespace spoke::codegen::ptx {
namespace {

using llvm::BasicBlock;
using llvm::Instruction;
using llvm::Value;

constexpr llvm::StringLiteral item_symbol = "spoke.item_in_thread";
constexpr llvm::StringLiteral count_symbol = "spoke.items_per_thread";

unsigned tune(const char* name, unsigned usual) { return getenv(name) ? atoi(getenv(name)) : usual; }

// Limits on the instructions that each work-item adds, beyond which registers run short.
const std::size_t most_instructions_for_four = tune("T_FOUR", 80);
const std::size_t most_instructions_for_two = tune("T_TWO", 200);

using instruction_set = llvm::SmallSetVector<const Instruction*, 32>;

/// The seeds and all that is computed from them.
instruction_set spread(llvm::Function& function, llvm::function_ref<bool(const Instruction&)> is_seed) {
  instruction_set reached;
  for (const Instruction& instruction : llvm::instructions(function)) {
    if (is_seed(instruction)) reached.insert(&instruction);
  }
  for (std::size_t next = 0; next < reached.size(); ++next) {
    for (const llvm::User* user : reached[next]->users()) reached.insert(llvm::cast<Instruction>(user));
  }
  return reached;
}

bool writes(const Instruction& instruction) {
  return instruction.mayWriteToMemory() &&
         !llvm::isa<llvm::AssumeInst, llvm::NoAliasScopeDeclInst>(instruction);
}

/// The axis of a builtin whose answer differs between neighbouring work-groups.
std::optional<unsigned> axis_of_id(const Instruction& instruction) {
  const std::optional<builtin> which = builtin_of(instruction);
  if (which != builtin::global_id && which != builtin::group_id) return std::nullopt;
  return constant_argument<unsigned>(llvm::cast<llvm::CallInst>(instruction), 0);
}

/// Why work-items cannot share a thread at this instruction, or null.
const char* obstacle_in(const Instruction& instruction) {
  if (llvm::isa<llvm::AllocaInst>(instruction)) return "it keeps a private array in memory";
  if (instruction.isAtomic() || instruction.isVolatile()) return "work-items may wait for each other";
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  if (!call || call->doesNotReturn()) return nullptr;
  const std::optional<builtin> which = builtin_of(*call);
  if (call->isConvergent() || which == builtin::dynamic_local || which == builtin::scratch) {
    return "work-items work together";
  }
  if (!writes(*call) || llvm::isa<llvm::MemIntrinsic>(call)) return nullptr;
  // A relaxed atomic whose result is not used cannot be part of waiting.
  return which && call->onlyAccessesInaccessibleMemOrArgMem() && call->use_empty()
             ? nullptr
             : "it has ordered side effects";
}

/// Maths functions expand to this many instructions, more or less.
std::size_t size_of(const Instruction* instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(instruction);
  if (!call || !call->getType()->isFloatingPointTy())
    return instruction->getOpcode() == Instruction::FDiv ? 10 : 1;
  const auto* known = llvm::dyn_cast<llvm::IntrinsicInst>(call);
  namespace id = llvm::Intrinsic;
  const bool simple = known && llvm::is_contained({id::fmuladd, id::fma, id::fabs, id::minnum, id::maxnum},
                                                  known->getIntrinsicID());
  return simple ? 1 : 20;
}

/// What coarsening along one axis would do.
class analysis {
public:
  analysis(llvm::Function& function, unsigned axis)
      : function_(function),
        varying_(
            spread(function, [&](const Instruction& one) { return axis_of_id(one) == axis || writes(one); })),
        from_data_(spread(function, [&](const Instruction& one) {
          return one.mayReadFromMemory() && varying_.contains(&one);
        })) {
    for (auto component = llvm::scc_begin(&function); !component.isAtEnd(); ++component) {
      if (component.hasCycle()) in_loops_.insert_range(*component);
    }
  }

  std::size_t size_per_item() const {
    std::size_t size = 0;
    for (const Instruction* instruction : varying_) size += size_of(instruction);
    return size;
  }

  /// Why it would not pay, or null.
  const char* obstacle() const {
    for (const Instruction& instruction : llvm::instructions(function_)) {
      if (const char* reason = obstacle_in(instruction)) return reason;
      if (!instruction.isTerminator() || !varying_.contains(&instruction)) continue;
      if (!llvm::isa<llvm::BranchInst>(instruction) || from_data_.contains(&instruction) ||
          in_loops_.contains(instruction.getParent()) || follows_a_write(*instruction.getParent())) {
        return "neighbouring work-items may branch different ways";
      }
    }
    if (!in_loops_.empty() && !shares_loads_in_loops()) return "its loops have no load that work-items share";
    return size_per_item() > most_instructions_for_two ? "it is long enough already" : nullptr;
  }

private:
  static bool follows_a_write(const BasicBlock& block) {
    return llvm::any_of(llvm::inverse_depth_first(&block),
                        [](const BasicBlock* earlier) { return llvm::any_of(*earlier, writes); });
  }

  bool shares_loads_in_loops() const {
    return llvm::any_of(llvm::instructions(function_), [&](const Instruction& one) {
      return llvm::isa<llvm::LoadInst>(one) && in_loops_.contains(one.getParent()) &&
             !varying_.contains(&one);
    });
  }

  llvm::Function& function_;
  instruction_set varying_;
  instruction_set from_data_;
  llvm::SmallPtrSet<const BasicBlock*, 16> in_loops_;
};

Value* call_placeholder(llvm::IRBuilder<>& builder, llvm::StringRef symbol) {
  llvm::Module& module = *builder.GetInsertBlock()->getModule();
  llvm::CallInst* call = builder.CreateCall(module.getOrInsertFunction(symbol, builder.getInt32Ty()));
  call->setDoesNotAccessMemory();
  return call;
}

/// Builds the copy that runs work-items in step.
class lockstep_copier {
public:
  lockstep_copier(llvm::Function& function, unsigned items, const llvm::CallInst& item,
                  const llvm::CallInst& count)
      : function_(function),
        varying_(spread(function, [&](const Instruction& one) { return &one == &item || writes(one); })),
        copies_(items) {
    for (const auto [number, copy] : llvm::enumerate(copies_)) {
      copy[&item] = llvm::ConstantInt::get(item.getType(), number);
      copy[&count] = llvm::ConstantInt::get(count.getType(), items);
    }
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
Value* loop_over_items(llvm::ArrayRef<BasicBlock*> blocks, BasicBlock* entrance, Value* count) {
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
  llvm::PHINode* item = builder.CreatePHI(count->getType(), 2);
  builder.SetInsertPoint(next);
  Value* following = builder.CreateNUWAdd(item, builder.getInt32(1));
  item->addIncoming(builder.getInt32(0), entrance);
  item->addIncoming(following, next);

  // This path serves only edges and small launches, so it should stay small.
  auto* properties = llvm::MDNode::getDistinct(
      context,
      {nullptr, llvm::MDNode::get(context, llvm::MDString::get(context, "llvm.loop.unroll.disable"))});
  properties->replaceOperandWith(0, properties);
  builder.CreateCondBr(builder.CreateICmpULT(following, count), blocks.front(), done)
      ->setMetadata(llvm::LLVMContext::MD_loop, properties);
  return item;
}

}  // namespace

void choose_shape(kernel_module& kernel) {
  format::ptx_shape& shape = kernel.facts.shape;
  if (kernel.job.kernel.kind == kernel_kind::single_task) {
    shape.block_threads = 1;
    return;
  }
  for (const Instruction& instruction : llvm::instructions(*kernel.entry)) {
    shape.block_axes = std::max(shape.block_axes, axis_of_id(instruction).value_or(0) + 1);
  }
  // Small blocks of long work-items spread more evenly over the multiprocessors.
  shape.block_threads = tune("T_BLOCK", kernel.facts.has_loops ? 128 : 256);

  shape.coarse_axis = shape.block_axes > 1 ? 1 : 0;
  const analysis coarse(*kernel.entry, shape.coarse_axis);
  const bool has_local_variables = llvm::any_of(kernel.module->globals(), is_local_variable);
  if (const char* reason = has_local_variables ? "work-items work together" : coarse.obstacle()) {
    return kernel.report(llvm::Twine("not coarsened: ") + reason);
  }
  shape.coarsening = tune("T_COARSE", coarse.size_per_item() > most_instructions_for_four ? 2 : 4);
  kernel.report(llvm::formatv("coarsened: in a large launch, a thread runs {0} work-items along axis {1}",
                              shape.coarsening, shape.coarse_axis));
}

Value* item_in_thread(llvm::IRBuilder<>& builder) { return call_placeholder(builder, item_symbol); }
Value* items_per_thread(llvm::IRBuilder<>& builder) { return call_placeholder(builder, count_symbol); }

void coarsen(kernel_module& kernel) {
  const unsigned items = kernel.facts.shape.coarsening;
  if (items == 1) return;
  llvm::Function& function = *kernel.entry;
  const auto blocks = llvm::to_vector(llvm::make_pointer_range(function));
  auto* one_by_one = BasicBlock::Create(kernel.context, "one_by_one", &function);
  BasicBlock* in_step = lockstep_copier(function, items, *calls_to(*kernel.module, item_symbol).front(),
                                        *calls_to(*kernel.module, count_symbol).front())
                            .copy(blocks, one_by_one);

  llvm::IRBuilder<> builder(BasicBlock::Create(kernel.context, "choose", &function, blocks.front()));
  Value* count = builder.CreateLoad(
      builder.getInt32Ty(),
      builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), function.getArg(0),
                                         offsetof(format::ptx_parameters, items_per_thread)));
  builder.CreateCondBr(builder.CreateICmpEQ(count, builder.getInt32(items)), in_step, one_by_one);

  Value* item = loop_over_items(blocks, one_by_one, count);
  replace_calls(*kernel.module, item_symbol, [&](llvm::IRBuilder<>&, llvm::CallInst&) { return item; });
  replace_calls(*kernel.module, count_symbol, [&](llvm::IRBuilder<>&, llvm::CallInst&) { return count; });
}

}  // namespace spoke::codegen::ptx
