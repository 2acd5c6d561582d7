#include "codegen/ptx/candidate.hpp"

#include "codegen/core/builtins.hpp"
#include "codegen/core/functions.hpp"
#include "codegen/ptx/constant_arguments.hpp"
#include "codegen/ptx/lockstep.hpp"
#include "codegen/ptx/machine.hpp"
#include "ir/inline_ptx.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/CodeExtractor.h>

namespace spoke::codegen::ptx {
namespace {

using llvm::BasicBlock;
using llvm::Instruction;
using llvm::Value;

/// Outside loops, so many reads of a tile are worth sharing.
constexpr std::size_t fewest_shared_reads = 8;
/// Each branch that is set aside costs a pass over the function.
constexpr unsigned most_parts_set_aside = 16;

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

}  // namespace

candidate::candidate(Instruction& item, bool may_restart)
    : item_(item),
      may_restart_(may_restart),
      function_(*item.getFunction()),
      is_collective_(llvm::any_of(llvm::instructions(function_), is_convergent)) {}

std::size_t candidate::size_per_item() const {
  const instruction_set varying = varying_with(item_);
  std::size_t largest = 0;
  std::size_t size = 0;
  for (const Instruction& instruction : llvm::instructions(function_)) {
    if (is_convergent(instruction)) size = 0;
    if (varying.contains(&instruction)) largest = std::max(largest, size += size_of(instruction));
  }
  return largest;
}

bool candidate::shares_a_tile() const {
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

const char* candidate::obstacle() const {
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

bool candidate::set_divergence_aside() {
  for (unsigned count = 0; count < most_parts_set_aside; ++count) {
    BasicBlock* block = first_divergent_block();
    if (!block) return true;
    if (!set_aside(block)) return false;
  }
  return false;
}

/// Branches on position alone part work-items only at the edges of the range, where the thread can afford
/// to start again. With collectives, only the first test is sure to make a whole work-group do so.
BasicBlock* candidate::first_divergent_block() const {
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
    if (varying.contains(block->getTerminator()) && !(may_restart_ && can_restart(block))) return block;
  }
  return nullptr;
}

bool candidate::set_aside(BasicBlock* block) {
  BasicBlock* head = block->splitBasicBlock(block->getTerminator());
  const block_set part = part_from(head, llvm::PostDominatorTree(function_));
  if (part.empty()) return false;
  llvm::Function* aside =
      llvm::CodeExtractor(part.getArrayRef()).extractCodeRegion(llvm::CodeExtractorAnalysisCache(function_));
  if (aside) aside->addFnAttr(llvm::Attribute::AlwaysInline);
  return aside != nullptr;
}

}  // namespace spoke::codegen::ptx
