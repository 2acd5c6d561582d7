#include "codegen/passes/unroll_private_arrays.hpp"

#include "codegen/core/functions.hpp"
#include "codegen/passes/loop_analyses.hpp"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

namespace spoke::codegen {
namespace {

/// In instructions after unrolling. Enough for an 8 x 8 register tile, and compiled in a few milliseconds.
constexpr std::uint64_t budget = 2500;

/// No target has the registers for more.
constexpr std::uint64_t largest_array_bytes = 1024;

bool steps_through_private_array(const llvm::Loop& loop, llvm::Instruction& access,
                                 llvm::ScalarEvolution& evolution) {
  llvm::Value* pointer = llvm::getLoadStorePointerOperand(&access);
  const auto* array =
      pointer ? llvm::dyn_cast<llvm::AllocaInst>(llvm::getUnderlyingObject(pointer)) : nullptr;
  if (!array) return false;
  const auto bytes = array->getAllocationSize(array->getDataLayout());
  return bytes && *bytes <= largest_array_bytes &&
         llvm::SCEVExprContains(evolution.getSCEV(pointer), [&](const llvm::SCEV* part) {
           const auto* recurrence = llvm::dyn_cast<llvm::SCEVAddRecExpr>(part);
           return recurrence && recurrence->getLoop() == &loop;
         });
}

/// Returns the size that the loop will have.
std::uint64_t mark(llvm::Loop& loop, const llvm::LoopInfo& loops, llvm::ScalarEvolution& evolution) {
  std::uint64_t size = 0;
  bool gains = false;
  for (llvm::Loop* inner : loop) size += mark(*inner, loops, evolution);
  for (llvm::BasicBlock* block : loop.blocks()) {
    if (loops.getLoopFor(block) == &loop) size += block->size();
    for (llvm::Instruction& access : *block)
      gains = gains || steps_through_private_array(loop, access, evolution);
  }

  const std::uint64_t trips = evolution.getSmallConstantTripCount(&loop);
  const bool user_decided = llvm::hasUnrollTransformation(&loop) != llvm::TM_Unspecified;
  if (!gains || trips == 0 || trips * size > budget || user_decided) return size;
  llvm::addStringMetadataToLoop(&loop, "llvm.loop.unroll.full", 1);
  return trips * size;
}

}  // namespace

void mark_private_array_loops(kernel_module& kernel) {
  for (llvm::Function* function : defined_functions(*kernel.module)) {
    loop_analyses found(*function);
    for (llvm::Loop* loop : found.loops) mark(*loop, found.loops, found.evolution);
  }
}

}  // namespace spoke::codegen
