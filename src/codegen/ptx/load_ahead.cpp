#include "codegen/ptx/load_ahead.hpp"

#include "codegen/passes/loop_analyses.hpp"
#include "codegen/ptx/machine.hpp"
#include "codegen/ptx/small_launches.hpp"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

namespace spoke::codegen::ptx {
namespace {

using llvm::Instruction;
using llvm::LoadInst;
using llvm::Value;

constexpr std::uint64_t registers_within_a_trip = 24;
constexpr unsigned fewest_trips = 4;

/// Loads whose addresses keep a constant distance from one pointer.
struct stream {
  const llvm::SCEVAddRecExpr* pointer;
  std::vector<std::pair<LoadInst*, llvm::APInt>> loads;
};

std::uint64_t registers_for(const Value& value, const llvm::BasicBlock& user) {
  return llvm::divideCeil(user.getDataLayout().getTypeStoreSize(value.getType()), 4);
}

/// An estimate, from the values that last from trip to trip.
std::uint64_t registers_in_use(const llvm::BasicBlock& body) {
  llvm::SmallPtrSet<const Instruction*, 16> lasting;
  for (const Instruction& user : llvm::make_range(body.getFirstNonPHIIt(), body.end())) {
    for (const Value* operand : user.operand_values()) {
      const auto* made = llvm::dyn_cast<Instruction>(operand);
      if (made && (made->getParent() != &body || llvm::isa<llvm::PHINode>(made))) lasting.insert(made);
    }
  }
  std::uint64_t registers = registers_within_a_trip;
  for (const Instruction* value : lasting) registers += registers_for(*value, body);
  return registers;
}

/// The loop's first loads that could be made a trip earlier, while a thread keeps within `most_registers`.
std::vector<stream> streams_of(const llvm::Loop& loop, llvm::ScalarEvolution& evolution,
                               const llvm::SCEVExpander& expander, std::uint64_t most_registers) {
  llvm::BasicBlock& body = *loop.getHeader();
  const bool writes = llvm::any_of(body, [](const Instruction& one) { return one.mayWriteToMemory(); });
  std::vector<stream> streams;
  std::uint64_t registers = registers_in_use(body);
  for (Instruction& instruction : body) {
    auto* load = llvm::dyn_cast<LoadInst>(&instruction);
    if (!load || !load->isSimple() || load->getPointerAddressSpace() != global_space ||
        (writes && !load->hasMetadata(llvm::LLVMContext::MD_invariant_load)))
      continue;
    const auto* pointer = llvm::dyn_cast<llvm::SCEVAddRecExpr>(evolution.getSCEV(load->getPointerOperand()));
    if (!pointer || pointer->getLoop() != &loop || !pointer->isAffine() ||
        !expander.isSafeToExpandAt(pointer, body.getTerminator()))
      continue;
    // It is held for this trip and for the next.
    registers += 2 * registers_for(*load, body);
    if (registers > most_registers) {
      // Neighbours become one wide load, which must not be split.
      for (stream& one : streams) one.loads.resize(llvm::alignDown(one.loads.size(), 4));
      llvm::erase_if(streams, [](const stream& one) { return one.loads.empty(); });
      break;
    }
    const auto distance_in = [&](const stream& one) {
      return evolution.computeConstantDifference(pointer, one.pointer);
    };
    auto own = llvm::find_if(streams, [&](const stream& one) { return distance_in(one).has_value(); });
    if (own == streams.end()) own = streams.insert(own, {pointer, {}});
    own->loads.emplace_back(load, *distance_in(*own));
  }
  return streams;
}

void load_ahead_in(llvm::Loop& loop, llvm::ScalarEvolution& evolution, std::uint64_t registers) {
  llvm::BasicBlock* body = loop.getHeader();
  llvm::BasicBlock* before = loop.getLoopPreheader();
  if (loop.getNumBlocks() != 1 || !before || !llvm::isGuaranteedToTransferExecutionToSuccessor(body)) return;
  const llvm::SCEV* repeats = evolution.getBackedgeTakenCount(&loop);
  const unsigned most_trips = evolution.getSmallConstantMaxTripCount(&loop);
  llvm::SCEVExpander expander(evolution, "ahead");
  if (llvm::isa<llvm::SCEVCouldNotCompute>(repeats) || (most_trips != 0 && most_trips < fewest_trips) ||
      !expander.isSafeToExpandAt(repeats, before->getTerminator()))
    return;
  const std::vector<stream> streams = streams_of(loop, evolution, expander, registers);
  if (streams.empty()) return;

  llvm::IRBuilder<> first(before->getTerminator());
  llvm::IRBuilder<> next(body, body->getFirstNonPHIIt());
  const auto expand = [&](const llvm::SCEV* value) {
    return expander.expandCodeFor(value, value->getType(), before->getTerminator());
  };
  const auto carried = [&](Value* start) {
    llvm::PHINode* phi = llvm::PHINode::Create(start->getType(), 2, "", body->begin());
    phi->addIncoming(start, before);
    return phi;
  };
  llvm::PHINode* left = carried(expand(repeats));
  left->addIncoming(next.CreateSub(left, llvm::ConstantInt::get(left->getType(), 1)), body);
  Value* is_last = next.CreateIsNull(left);
  for (const stream& one : streams) {
    Value* start = expand(one.pointer->getStart());
    Value* step = expand(one.pointer->getStepRecurrence(evolution));
    llvm::PHINode* pointer = carried(start);
    // The last trip loads its own values again, as the next might lie outside the array.
    Value* onward = next.CreatePtrAdd(
        pointer, next.CreateSelect(is_last, llvm::Constant::getNullValue(step->getType()), step));
    pointer->addIncoming(onward, body);
    for (const auto& [load, distance] : one.loads) {
      const auto load_with = [&](llvm::IRBuilder<>& builder, Value* base) {
        Instruction* copy = load->clone();
        copy->dropUnknownNonDebugMetadata({llvm::LLVMContext::MD_invariant_load});
        copy->setOperand(0, builder.CreatePtrAdd(base, builder.getInt(distance)));
        return builder.Insert(copy);
      };
      llvm::PHINode* value = carried(load_with(first, start));
      value->addIncoming(load_with(next, onward), body);
      load->replaceAllUsesWith(value);
    }
  }
  evolution.forgetLoop(&loop);
}

}  // namespace

void load_ahead(kernel_module& kernel) {
  if (!has_few_warps(kernel)) return;
  kernel.run_llvm_passes("function(loop-simplify)");
  {
    loop_analyses found(*kernel.entry);
    for (llvm::Loop* loop : found.loops.getLoopsInPreorder())
      load_ahead_in(*loop, found.evolution, registers_of_each_thread(kernel));
  }
  kernel.run_llvm_passes("function(adce)");
}

}  // namespace spoke::codegen::ptx
