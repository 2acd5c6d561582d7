#include "codegen/ptx/unroll.hpp"

#include "codegen/passes/loop_analyses.hpp"
#include "codegen/ptx/machine.hpp"
#include "codegen/ptx/small_launches.hpp"

#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/UnrollLoop.h>

#include <bit>

namespace spoke::codegen::ptx {
namespace {

using llvm::BasicBlock;
using llvm::Instruction;
using llvm::Loop;
using llvm::Value;

// In instructions after unrolling.
constexpr std::uint64_t largest_unrolled_whole = 600;
constexpr std::uint64_t largest_unrolled_by_four = 400;
constexpr std::uint64_t largest_unrolled_by_eight = 300;
constexpr std::uint64_t largest_unrolled_for_latency = 800;
/// With only a bound on the trip count, most copies of a longer loop might never run.
constexpr unsigned most_uncertain_trips = 16;

std::uint64_t size_of(const Loop& loop) {
  std::uint64_t size = 0;
  for (const BasicBlock* block : loop.blocks()) {
    size += llvm::count_if(
        *block, [](const Instruction& one) { return !llvm::isa<llvm::PHINode, llvm::CastInst>(one); });
  }
  return size;
}

/// A collective must not be parted into a main loop and a remainder.
bool is_ours_to_unroll(const Loop& loop) {
  return loop.isInnermost() && loop.getLoopLatch() &&
         llvm::hasUnrollTransformation(&loop) == llvm::TM_Unspecified &&
         llvm::none_of(loop.blocks(),
                       [](const BasicBlock* block) { return llvm::any_of(*block, is_convergent); });
}

bool tests_a_counter(Value* condition, const Loop& loop, llvm::ScalarEvolution& evolution) {
  const auto* comparison = llvm::dyn_cast<llvm::ICmpInst>(condition);
  if (!comparison) return false;
  const auto counts = [&](unsigned counter) {
    const auto* steps =
        llvm::dyn_cast<llvm::SCEVAddRecExpr>(evolution.getSCEV(comparison->getOperand(counter)));
    return steps && steps->getLoop() == &loop && loop.isLoopInvariant(comparison->getOperand(1 - counter));
  };
  return counts(0) || counts(1);
}

/// A loop's last branch, if it tests a counter and something else at once.
struct mixed_exit {
  llvm::BranchInst* branch;
  Value* counter_test;
  Value* other_test;
  unsigned leaving;
};

std::optional<mixed_exit> find_mixed_exit(const Loop& loop, llvm::ScalarEvolution& evolution) {
  using namespace llvm::PatternMatch;
  auto* branch = llvm::dyn_cast<llvm::BranchInst>(loop.getLoopLatch()->getTerminator());
  if (!branch || !loop.isLoopExiting(branch->getParent())) return std::nullopt;
  const unsigned leaving = loop.contains(branch->getSuccessor(0)) ? 1 : 0;
  Value* first = nullptr;
  Value* second = nullptr;
  if (leaving == 1 ? !match(branch->getCondition(), m_LogicalAnd(m_Value(first), m_Value(second)))
                   : !match(branch->getCondition(), m_LogicalOr(m_Value(first), m_Value(second)))) {
    return std::nullopt;
  }
  if (tests_a_counter(second, loop, evolution)) std::swap(first, second);
  if (!tests_a_counter(first, loop, evolution)) return std::nullopt;
  return mixed_exit{branch, first, second, leaving};
}

/// Gives the counter a branch of its own, which unrolling can then remove from most iterations.
void separate(const mixed_exit& exit) {
  BasicBlock* early = exit.branch->getParent();
  BasicBlock* outside = exit.branch->getSuccessor(exit.leaving);
  BasicBlock* latch = early->splitBasicBlock(exit.branch);
  exit.branch->setCondition(exit.counter_test);
  early->getTerminator()->eraseFromParent();
  llvm::IRBuilder<> builder(early);
  llvm::BranchInst* test = builder.CreateCondBr(builder.CreateFreeze(exit.other_test), latch, latch);
  test->setSuccessor(exit.leaving, outside);
  for (llvm::PHINode& result : outside->phis())
    result.addIncoming(result.getIncomingValueForBlock(latch), early);
}

void separate_mixed_exits(llvm::Function& function) {
  llvm::SmallVector<mixed_exit> exits;
  {
    loop_analyses found(function);
    for (const Loop* loop : found.loops.getLoopsInPreorder()) {
      if (!is_ours_to_unroll(*loop) || size_of(*loop) * 4 > largest_unrolled_by_four) continue;
      if (const auto exit = find_mixed_exit(*loop, found.evolution)) exits.push_back(*exit);
    }
  }
  llvm::for_each(exits, separate);
}

bool loads_global_memory(const Loop& loop) {
  return llvm::any_of(loop.blocks(), [](const BasicBlock* block) {
    return llvm::any_of(*block, [](const Instruction& one) {
      return llvm::isa<llvm::LoadInst>(one) && llvm::getLoadStoreAddressSpace(&one) == global_space;
    });
  });
}

/// In a small launch, only the work of later trips can fill the time that an instruction takes. Otherwise 0.
unsigned copies_for_latency(const kernel_module& kernel, const Loop& loop) {
  if (loop.getHeader()->getParent() != kernel.entry) return 0;
  if (has_few_warps(kernel)) return 32;
  return few_blocks_per_multiprocessor(kernel) != 0 && loads_global_memory(loop) ? 16 : 0;
}

void unroll(Loop& loop, loop_analyses& found, const llvm::TargetTransformInfo& costs, unsigned most_copies) {
  const BasicBlock* latch = loop.getLoopLatch();
  if (!loop.isLoopExiting(latch) ||
      llvm::isa<llvm::SCEVCouldNotCompute>(found.evolution.getExitCount(&loop, latch)))
    return;
  const std::uint64_t size = size_of(loop);
  const unsigned trips = found.evolution.getSmallConstantTripCount(&loop, latch);
  const unsigned most_trips = found.evolution.getSmallConstantMaxTripCount(&loop);

  llvm::UnrollLoopOptions options{};
  if (most_trips != 0 && most_trips * size <= largest_unrolled_whole &&
      (trips != 0 || most_trips <= most_uncertain_trips)) {
    options.Count = most_trips;
  } else if (most_copies != 0 && size * 8 <= largest_unrolled_for_latency &&
             (trips == 0 ? loads_global_memory(loop) : trips >= 2 * most_copies)) {
    options.Count =
        trips == 0 ? 8 : std::min<unsigned>(std::bit_floor(largest_unrolled_for_latency / size), most_copies);
    options.Runtime = trips == 0 || trips % options.Count != 0;
  } else if (size * 4 <= largest_unrolled_by_four) {
    // With a trip count that is not known, a longer remainder would eat the gain.
    options.Count = trips != 0 && size * 8 <= largest_unrolled_by_eight ? 8 : 4;
    options.Runtime = trips == 0;
  } else {
    return;
  }
  options.AllowExpensiveTripCount = true;
  options.RuntimeUnrollMultiExit = true;
  llvm::OptimizationRemarkEmitter remarks(latch->getParent());
  llvm::UnrollLoop(&loop, options, &found.loops, &found.evolution, &found.dominators, &found.assumptions,
                   &costs, &remarks,
                   /*PreserveLCSSA=*/true);
}

/// LLVM does not follow a pointer's alignment into another address space, and needs it to make one wide
/// access of those of several trips.
void restate_alignments(llvm::Function& function) {
  for (Instruction& cast : llvm::instructions(function)) {
    if (!llvm::isa<llvm::AddrSpaceCastInst>(cast) || !cast.getType()->isPointerTy()) continue;
    const llvm::Align known = cast.getOperand(0)->getPointerAlignment(function.getDataLayout());
    if (llvm::isa<llvm::LoadInst>(cast.getOperand(0)) && known > 1)
      llvm::IRBuilder<>(cast.getNextNode())
          .CreateAlignmentAssumption(function.getDataLayout(), &cast, known.value());
  }
}

}  // namespace

void assume_progress(kernel_module& kernel) {
  const auto never_returns = [](const Instruction& one) { return llvm::isa<llvm::UnreachableInst>(one); };
  for (llvm::Function& function : *kernel.module) {
    if (function.hasKernelCallingConv() && llvm::none_of(llvm::instructions(function), never_returns))
      function.setWillReturn();
  }
}

void unroll_loops(kernel_module& kernel, llvm::TargetMachine& machine) {
  const auto is_defined = [](const llvm::Function& function) { return !function.isDeclaration(); };
  auto functions = llvm::make_filter_range(*kernel.module, is_defined);
  llvm::for_each(functions, separate_mixed_exits);
  llvm::for_each(functions, restate_alignments);
  kernel.run_llvm_passes("function(loop-simplify,lcssa)");
  for (llvm::Function& function : functions) {
    loop_analyses found(function);
    const llvm::TargetTransformInfo costs = machine.getTargetTransformInfo(function);
    // Inner loops go first, since one that vanishes makes its parent an inner loop.
    const auto outer_first = found.loops.getLoopsInPreorder();
    for (Loop* loop : llvm::reverse(outer_first)) {
      if (is_ours_to_unroll(*loop)) unroll(*loop, found, costs, copies_for_latency(kernel, *loop));
    }
  }
}

}  // namespace spoke::codegen::ptx
