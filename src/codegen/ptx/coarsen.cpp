#include "codegen/ptx/coarsen.hpp"

#include "codegen/core/builtins.hpp"
#include "codegen/core/functions.hpp"
#include "codegen/ptx/constant_arguments.hpp"
#include "codegen/ptx/lockstep.hpp"
#include "codegen/ptx/machine.hpp"
#include "ir/inline_ptx.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/CodeExtractor.h>

namespace spoke::codegen::ptx {
namespace {

using llvm::BasicBlock;
using llvm::Instruction;
using llvm::Value;
using block_set = llvm::SmallSetVector<BasicBlock*, 16>;

constexpr llvm::StringLiteral item_symbol = "spoke.item_in_thread";
constexpr llvm::StringLiteral count_symbol = "spoke.items_per_thread";

// Limits on the instructions that each work-item adds, beyond which registers run short.
constexpr std::size_t most_instructions_for_four = 250;
constexpr std::size_t most_instructions_for_two = 400;
/// Each branch that is set aside costs a pass over the function.
constexpr unsigned most_parts_set_aside = 16;

Value* call_placeholder(llvm::IRBuilder<>& builder, llvm::StringRef symbol) {
  llvm::Module& module = *builder.GetInsertBlock()->getModule();
  llvm::CallInst* call = builder.CreateCall(module.getOrInsertFunction(symbol, builder.getInt32Ty()));
  call->setDoesNotAccessMemory();
  return call;
}

bool loads_global_memory(const Instruction& instruction) {
  const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
  if (!load) return false;
  const Value* object = llvm::getUnderlyingObject(load->getPointerOperand(), 0);
  return !llvm::isa<llvm::Argument>(object) && object->getType()->getPointerAddressSpace() != shared_space;
}

/// Why work-items cannot share a thread at this instruction, or null.
const char* obstacle_in(const Instruction& instruction) {
  if (llvm::isa<llvm::AllocaInst>(instruction)) return "it keeps a private array in memory";
  if (ir::assembly_of(instruction)) return "it has inline PTX, which may take a thread for one work-item";
  if (kept_callee(instruction)) return "it calls a function that is not inlined";
  if (instruction.isAtomic() || instruction.isVolatile()) return "work-items may wait for each other";
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  if (!call || !has_effect(*call) || call->doesNotReturn() || call->isConvergent() ||
      llvm::isa<llvm::MemIntrinsic>(call)) {
    return nullptr;
  }
  // A relaxed atomic whose result is not used cannot be part of waiting.
  const bool is_plain_update =
      builtin_of(*call) && call->onlyAccessesInaccessibleMemOrArgMem() && call->use_empty();
  return is_plain_update ? nullptr : "it has ordered side effects";
}

/// Maths functions expand to this many instructions, more or less.
std::size_t size_of(const Instruction& instruction) {
  if (llvm::isa<llvm::CastInst>(instruction)) return 0;
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  if (!call || !call->getType()->isFloatingPointTy())
    return instruction.getOpcode() == Instruction::FDiv ? 10 : 1;
  namespace id = llvm::Intrinsic;
  return llvm::is_contained({id::fma, id::fabs, id::minnum, id::maxnum}, call->getIntrinsicID()) ||
                 hides_argument(*call)
             ? 1
             : 20;
}

block_set blocks_in_loops(llvm::Function& function) {
  block_set blocks;
  for (auto component = llvm::scc_begin(&function); !component.isAtEnd(); ++component) {
    if (component.hasCycle()) blocks.insert_range(*component);
  }
  return blocks;
}

/// The blocks from `head` up to, and without, the one where all paths from it meet. Empty if they never do,
/// or if they loop or hold a collective, which cannot run for one work-item after another.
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
  return llvm::any_of(back_edges, [&](const auto& edge) { return llvm::is_contained(part, edge.second); })
             ? block_set{}
             : part;
}

/// A copy of the kernel on its way to being the coarse entry.
class candidate {
public:
  explicit candidate(Instruction& item)
      : item_(item),
        function_(*item.getFunction()),
        is_collective_(llvm::any_of(llvm::instructions(function_), is_convergent)) {}

  /// The instructions that each work-item adds. Few values outlive a collective, so it starts the count
  /// again.
  std::size_t size_per_item() const {
    const instruction_set varying = varying_with(item_);
    std::size_t largest = 0;
    std::size_t size = 0;
    for (const Instruction& instruction : llvm::instructions(function_)) {
      if (is_convergent(instruction)) size = 0;
      if (varying.contains(&instruction)) largest = std::max(largest, size += size_of(instruction));
    }
    return largest;
  }

  /// Why it would be wrong or would not pay, or null.
  const char* obstacle() const {
    for (const Instruction& instruction : llvm::instructions(function_)) {
      if (const char* reason = obstacle_in(instruction)) return reason;
    }
    if (size_per_item() > most_instructions_for_two) return "it is long enough already";

    const instruction_set varying = varying_with(item_);
    const block_set looping = blocks_in_loops(function_);
    bool loads = false;
    bool shares_loads = false;
    for (const BasicBlock* block : looping) {
      for (const Instruction& instruction : llvm::make_filter_range(*block, loads_global_memory)) {
        loads = true;
        shares_loads |= !varying.contains(&instruction);
      }
    }
    // A loop keeps a thread busy by itself, unless it is a few steps in local memory between barriers.
    const bool pays = looping.empty() || shares_loads || (is_collective_ && !loads);
    return pays ? nullptr : "its loops have no load that work-items share";
  }

  /// Moves each part where work-items may go different ways into a function, which they call in turn.
  bool set_divergence_aside() {
    for (unsigned count = 0; count < most_parts_set_aside; ++count) {
      BasicBlock* block = first_divergent_block();
      if (!block) return true;
      if (!set_aside(block)) return false;
    }
    return false;
  }

private:
  /// Branches on position alone part work-items only at the edges of the range, where the thread can afford
  /// to start again. With collectives, only the first test is sure to make a whole work-group do so.
  BasicBlock* first_divergent_block() const {
    const instruction_set varying = varying_with(item_);
    const instruction_set from_data = spread(
        function_, [&](const Instruction& one) { return one.mayReadFromMemory() && varying.contains(&one); });
    const block_set looping = blocks_in_loops(function_);
    const auto can_restart = [&](BasicBlock* block) {
      const auto has_effects = [](const BasicBlock* earlier) { return llvm::any_of(*earlier, has_effect); };
      return block->isEntryBlock() ||
             (!is_collective_ && llvm::isa<llvm::BranchInst>(block->getTerminator()) &&
              !from_data.contains(block->getTerminator()) && !looping.contains(block) &&
              llvm::none_of(llvm::inverse_depth_first(block), has_effects));
    };
    for (BasicBlock* block : llvm::ReversePostOrderTraversal<llvm::Function*>(&function_)) {
      if (varying.contains(block->getTerminator()) && !can_restart(block)) return block;
    }
    return nullptr;
  }

  bool set_aside(BasicBlock* block) {
    BasicBlock* head = block->splitBasicBlock(block->getTerminator());
    const block_set part = part_from(head, llvm::PostDominatorTree(function_));
    if (part.empty()) return false;
    llvm::Function* aside = llvm::CodeExtractor(part.getArrayRef())
                                .extractCodeRegion(llvm::CodeExtractorAnalysisCache(function_));
    if (aside) aside->addFnAttr(llvm::Attribute::AlwaysInline);
    return aside != nullptr;
  }

  Instruction& item_;
  llvm::Function& function_;
  const bool is_collective_;
};

void replace_by(Instruction& placeholder, unsigned value) {
  placeholder.replaceAllUsesWith(llvm::ConstantInt::get(placeholder.getType(), value));
  placeholder.eraseFromParent();
}

}  // namespace

Value* item_in_thread(llvm::IRBuilder<>& builder) { return call_placeholder(builder, item_symbol); }
Value* items_per_thread(llvm::IRBuilder<>& builder) { return call_placeholder(builder, count_symbol); }

void coarsen(kernel_module& kernel) {
  // Every path then ends in one place, where those that part can be said to meet.
  kernel.run_llvm_passes("function(mergereturn)");
  Instruction& plain_item = *calls_to(*kernel.module, item_symbol).front();
  Instruction& plain_count = *calls_to(*kernel.module, count_symbol).front();
  llvm::ValueToValueMapTy copies;
  llvm::Function* coarse = llvm::CloneFunction(kernel.entry, copies);
  auto& item = llvm::cast<Instruction>(*copies[&plain_item]);
  auto& count = llvm::cast<Instruction>(*copies[&plain_count]);
  replace_by(plain_item, 0);
  replace_by(plain_count, 1);

  candidate copy(item);
  const unsigned items = copy.size_per_item() > most_instructions_for_four ? 2 : 4;
  const char* reason =
      kernel.job.kernel.kind == kernel_kind::single_task ? "it has one work-item" : copy.obstacle();
  if (!reason && !copy.set_divergence_aside())
    reason = "neighbouring work-items may loop or wait in different ways";
  if (reason) {
    coarse->eraseFromParent();
    return kernel.report(llvm::Twine("not coarsened: ") + reason);
  }

  replace_by(count, items);
  run_in_lockstep(item, items);
  coarse->setName(kernel.facts.entry + format::ptx_coarse_suffix);
  kernel.facts.ptx.coarsening = items;
  kernel.report(llvm::formatv("coarsened: in a large launch, a thread can run {0} work-items along axis {1}",
                              items, kernel.facts.ptx.coarse_axis));
}

}  // namespace spoke::codegen::ptx
