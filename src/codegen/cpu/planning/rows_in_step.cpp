#include "codegen/cpu/planning/rows_in_step.hpp"

#include "codegen/core/builtins.hpp"
#include "codegen/cpu/scalar/region.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace spoke::codegen::cpu {

using namespace llvm;

namespace {

/// Outside a loop, fewer loads are not worth the code.
constexpr unsigned fewest_shared_loads = 4;

/// All that may differ from row to row, while the rows take the same branches.
SetVector<Value*> differences(const Function& region, unsigned axis) {
  SetVector<Value*> found;
  found.insert(argument(region, parameter::x, axis));
  found.insert(argument(region, parameter::slot));
  for (std::size_t next = 0; next < found.size(); ++next) found.insert_range(found[next]->users());
  return found;
}

bool keeps_to_itself(const Instruction& instruction) {
  if (const auto* store = dyn_cast<StoreInst>(&instruction)) return store->isSimple();
  return !isa<AllocaInst>(instruction) && !instruction.mayHaveSideEffects() && !instruction.isAtomic();
}

}  // namespace

bool suits_rows_in_step(const pattern_analysis& patterns, unsigned axis) {
  const SetVector<Value*> differing = differences(patterns.region, axis);
  unsigned shared_loads = 0;
  for (Instruction& instruction : instructions(patterns.region)) {
    if (!keeps_to_itself(instruction)) return false;
    const BasicBlock* block = instruction.getParent();
    const bool repeats = patterns.loops.getLoopFor(block) != nullptr;
    if (!differing.contains(&instruction)) {
      if (isa<LoadInst>(instruction) && !patterns[&instruction].is_uniform())
        shared_loads += repeats ? fewest_shared_loads : 1;
    } else if (instruction.isTerminator()) {
      // Rows that part start again one by one.
      if (repeats || patterns.control().follows_change(block) || any_of(*block, changes_memory)) return false;
    }
  }
  return shared_loads >= fewest_shared_loads && !argument(patterns.region, parameter::x, axis)->use_empty();
}

Function* put_rows_in_step(Function& region, row_set rows) {
  ValueToValueMapTy unused;
  Function* whole = CloneFunction(&region, unused);
  // The copies for the second row and those after it.
  MapVector<Value*, SmallVector<Value*, 8>> copies;
  for (Value* first : differences(*whole, rows.axis)) {
    auto* instruction = dyn_cast<Instruction>(first);
    if (instruction && instruction->isTerminator()) {
      copies[first];
      continue;
    }
    IRBuilder<> builder(instruction ? instruction->getNextNode() : &whole->getEntryBlock().front());
    const std::uint64_t step = first == argument(*whole, parameter::slot) ? rows.length : 1;
    for (unsigned row = 1; row < rows.count; ++row) {
      copies[first].push_back(instruction
                                  ? builder.Insert(instruction->clone())
                                  : builder.CreateAdd(first, builder.getInt64(row * step), "", true, true));
    }
  }

  for (const auto& [first, others] : copies) {
    if (auto* branch = dyn_cast<BranchInst>(first)) {
      IRBuilder<> builder(branch);
      Value* part = builder.getFalse();
      for (Value* other : copies.lookup(branch->getCondition()))
        part = builder.CreateOr(builder.CreateXor(branch->getCondition(), other), part);
      builder.CreateCall(declare_pure(builder, rows_part_symbol, builder.getVoidTy(), builder.getInt1Ty()),
                         part);
    }
    if (isa<Argument>(first)) continue;
    for (const auto& [row, copy] : enumerate(others)) {
      for (Use& operand : cast<Instruction>(copy)->operands()) {
        if (const auto* found = copies.find(operand); found != copies.end()) operand.set(found->second[row]);
      }
    }
  }
  return whole;
}

}  // namespace spoke::codegen::cpu
