#include "codegen/cpu/scalar/region.hpp"

#include "codegen/core/builtins.hpp"
#include "codegen/core/functions.hpp"
#include "codegen/passes/atomics.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

namespace spoke::codegen::cpu {

using namespace llvm;

namespace {

bool is_one_of(const Value* value, std::initializer_list<parameter> parameters) {
  const auto* given = dyn_cast<Argument>(value);
  return given && !is_kept(*given->getParent()) &&
         is_contained(parameters, static_cast<parameter>(given->getArgNo()));
}

}  // namespace

memory_kind memory_behind(const Value* pointer) {
  SmallVector<const Value*> objects;
  getUnderlyingObjects(pointer, objects, nullptr, /*MaxLookup=*/0);
  if (all_of(objects, IsaPred<AllocaInst>)) return memory_kind::stack;
  const auto in_arena = [](const Value* object) {
    return is_one_of(object, {parameter::static_local, parameter::dynamic_local, parameter::context});
  };
  return all_of(objects, in_arena) ? memory_kind::arena : memory_kind::anywhere;
}

bool loads_launch_constant(const Value& value) {
  const auto* load = dyn_cast<LoadInst>(&value);
  if (!load || !load->isSimple()) return false;
  APInt offset(64, 0);
  const Value* base = load->getPointerOperand()->stripAndAccumulateConstantOffsets(
      load->getDataLayout(), offset, /*AllowNonInbounds=*/true);
  if (!is_one_of(base, {parameter::closure, parameter::launch, parameter::state_in})) return false;
  return is_one_of(base, {parameter::state_in}) ||
         offset.ult(cast<Argument>(base)->getDereferenceableBytes());
}

bool changes_memory(const Instruction& instruction) {
  // A restart makes the work-item's variables afresh, and writes the same state again.
  if (const auto* store = dyn_cast<StoreInst>(&instruction)) {
    const Value* pointer = store->getPointerOperand();
    return memory_behind(pointer) != memory_kind::stack &&
           !is_one_of(getUnderlyingObject(pointer), {parameter::state_out});
  }
  return instruction.mayWriteToMemory() && !joins_lanes(instruction);
}

bool joins_lanes(const Instruction& instruction) {
  const std::optional<builtin> which = builtin_of(instruction);
  return which == builtin::shuffle32 || which == builtin::shuffle64 || which == builtin::ballot64 ||
         which == builtin::sub_group_barrier;
}

bool tests_rows_part(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  return call && call->getCalledOperand()->getName() == rows_part_symbol;
}

bool may_spin(const Loop& loop) {
  SmallSetVector<const Instruction*, 16> heard;
  for (const BasicBlock* block : loop.blocks()) {
    for (const Instruction& instruction : *block) {
      const auto* update = dyn_cast<AtomicRMWInst>(&instruction);
      if (isa<AtomicCmpXchgInst>(instruction) || (update && update->getOperation() == AtomicRMWInst::Xchg))
        return true;
      if (listens(instruction) && kept_callee(instruction)) return true;
      if (listens(instruction)) heard.insert(&instruction);
    }
  }
  for (std::size_t next = 0; next < heard.size(); ++next) {
    if (heard[next]->isTerminator() && loop.isLoopExiting(heard[next]->getParent())) return true;
    for (const User* user : heard[next]->users()) {
      if (loop.contains(cast<Instruction>(user))) heard.insert(cast<Instruction>(user));
    }
  }
  return false;
}

bool may_spin(const LoopInfo& loops) {
  return any_of(loops.getLoopsInPreorder(), [](const Loop* loop) { return may_spin(*loop); });
}

}  // namespace spoke::codegen::cpu
