#include "codegen/ptx/coarsen.hpp"

#include "codegen/core/builtins.hpp"
#include "codegen/core/functions.hpp"
#include "codegen/core/targets.hpp"
#include "codegen/passes/launch_geometry.hpp"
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

#include <numeric>

namespace spoke::codegen::ptx {
namespace {

using llvm::BasicBlock;
using llvm::Instruction;
using llvm::Value;
using block_set = llvm::SmallSetVector<BasicBlock*, 16>;

struct placeholder_symbols {
  llvm::StringLiteral number;
  llvm::StringLiteral count;
};
constexpr placeholder_symbols several_groups{"spoke.group_in_thread", "spoke.groups_per_thread"};
constexpr placeholder_symbols one_group{"spoke.item_in_thread", "spoke.items_per_thread"};

// Limits on the instructions that each work-item adds, beyond which registers run short.
constexpr std::size_t most_instructions_for_eight = 100;
constexpr std::size_t most_instructions_for_four = 250;
constexpr std::size_t most_instructions_for_two = 400;
/// Outside loops, so many reads of a tile are worth sharing.
constexpr std::size_t fewest_shared_reads = 8;
/// Each branch that is set aside costs a pass over the function.
constexpr unsigned most_parts_set_aside = 16;

Value* call_placeholder(llvm::IRBuilder<>& builder, llvm::StringRef symbol) {
  llvm::Module& module = *builder.GetInsertBlock()->getModule();
  llvm::CallInst* call = builder.CreateCall(module.getOrInsertFunction(symbol, builder.getInt32Ty()));
  call->setDoesNotAccessMemory();
  return call;
}

/// Nothing unless it loads from global or from local memory.
std::optional<unsigned> space_loaded_by(const Instruction& instruction) {
  const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
  if (!load) return std::nullopt;
  const Value* object = llvm::getUnderlyingObject(load->getPointerOperand(), 0);
  if (llvm::isa<llvm::Argument>(object)) return std::nullopt;
  return object->getType()->getPointerAddressSpace() == shared_space ? shared_space : global_space;
}

bool loads_global_memory(const Instruction& instruction) {
  return space_loaded_by(instruction) == global_space;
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

  /// Whether a good part of what the work-items read from local memory is the same for them all.
  bool shares_a_tile() const {
    const instruction_set varying = varying_with(item_);
    const block_set looping = blocks_in_loops(function_);
    std::size_t shared = 0;
    std::size_t all = 0;
    for (Instruction& instruction : llvm::instructions(function_)) {
      if (space_loaded_by(instruction) != shared_space) continue;
      // A loop with a collective is usually the steps of a reduction, or the tiles themselves.
      const BasicBlock& block = *instruction.getParent();
      const bool repeats = looping.contains(instruction.getParent()) && llvm::none_of(block, is_convergent);
      const std::size_t weight = repeats ? fewest_shared_reads : 1;
      all += weight;
      if (!varying.contains(&instruction)) shared += weight;
    }
    return shared >= fewest_shared_reads && 3 * shared >= all;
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
    const bool pays = looping.empty() || shares_loads || shares_a_tile() || (is_collective_ && !loads);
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

Instruction& placeholder_in(llvm::Function& function, llvm::StringRef symbol) {
  const std::vector<llvm::CallInst*> calls = calls_to(*function.getParent(), symbol);
  return **std::ranges::find(calls, &function, [](llvm::CallInst* call) { return call->getFunction(); });
}

void replace_by(Instruction& placeholder, unsigned value) {
  placeholder.replaceAllUsesWith(llvm::ConstantInt::get(placeholder.getType(), value));
  placeholder.eraseFromParent();
}

void take_one_item(llvm::Function& function, const placeholder_symbols& from) {
  replace_by(placeholder_in(function, from.number), 0);
  replace_by(placeholder_in(function, from.count), 1);
}

/// How many work-items of a work-group a thread can take, up to `most`. Each keeps its lane.
unsigned items_within_group(const format::job& job, unsigned most) {
  const auto size = known_local_size(job);
  const unsigned warps = size[0] * size[1] * size[2] / warp_size;
  if (job.kernel.kind != kernel_kind::nd_range || warps == 0 || size[0] * size[1] * size[2] % warp_size != 0)
    return 1;
  return std::gcd(most, std::gcd(warps, size[axis_within_group(job)]));
}

/// Returns why not, or null.
const char* add_coarse_entry(kernel_module& kernel, bool within_group) {
  llvm::ValueToValueMapTy copies;
  llvm::Function* coarse = llvm::CloneFunction(kernel.entry, copies);
  const placeholder_symbols& from = within_group ? one_group : several_groups;
  take_one_item(*coarse, within_group ? several_groups : one_group);
  Instruction& item = placeholder_in(*coarse, from.number);

  candidate copy(item);
  const std::size_t size = copy.size_per_item();
  unsigned items = size > most_instructions_for_four ? 2 : 4;
  if (within_group) items = items_within_group(kernel.job, size > most_instructions_for_eight ? items : 8);
  const char* reason =
      within_group && (items == 1 || !copy.shares_a_tile()) ? "it has no tile" : copy.obstacle();
  if (!reason && !copy.set_divergence_aside())
    reason = "neighbouring work-items may loop or wait in different ways";
  if (reason) {
    coarse->eraseFromParent();
    return reason;
  }

  replace_by(placeholder_in(*coarse, from.count), items);
  run_in_lockstep(item, items);
  coarse->setName(kernel.facts.entry + format::ptx_coarse_suffix);
  format::ptx_facts& layout = kernel.facts.ptx;
  layout.coarsening = items;
  layout.coarsens_within_group = within_group;
  if (within_group) {
    layout.coarse_axis = axis_within_group(kernel.job);
    auto block = known_local_size(kernel.job);
    block[layout.coarse_axis] /= items;
    require_block(*coarse, block);
  }
  kernel.report(
      llvm::formatv("coarsened: in a large launch, a thread can run {0} work-items{1} along axis {2}", items,
                    within_group ? " of one work-group" : "", layout.coarse_axis));
  return nullptr;
}

thread_items call_placeholders(llvm::IRBuilder<>& builder, const placeholder_symbols& symbols) {
  return {call_placeholder(builder, symbols.number), call_placeholder(builder, symbols.count)};
}

}  // namespace

thread_items items_from_several_groups(llvm::IRBuilder<>& builder) {
  return call_placeholders(builder, several_groups);
}
thread_items items_from_one_group(llvm::IRBuilder<>& builder) {
  return call_placeholders(builder, one_group);
}

unsigned axis_within_group(const format::job& job) {
  const auto size = known_local_size(job);
  return size[2] > 1 ? 2 : size[1] > 1 ? 1 : 0;
}

void coarsen(kernel_module& kernel) {
  // Every path then ends in one place, where those that part can be said to meet.
  kernel.run_llvm_passes("function(mergereturn)");
  const char* reason = nullptr;
  if (kernel.job.kernel.kind == kernel_kind::single_task) {
    reason = "it has one work-item";
  } else if (kernel.facts.ptx.group_parts > 1) {
    reason = "it has few work-items";
  } else if (llvm::none_of(llvm::instructions(*kernel.entry), is_convergent) ||
             add_coarse_entry(kernel, /*within_group=*/true) != nullptr) {
    reason = add_coarse_entry(kernel, /*within_group=*/false);
  }
  if (reason) kernel.report(llvm::Twine("not coarsened: ") + reason);
  take_one_item(*kernel.entry, several_groups);
  take_one_item(*kernel.entry, one_group);
}

}  // namespace spoke::codegen::ptx
