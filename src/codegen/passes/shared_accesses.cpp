#include "codegen/passes/shared_accesses.hpp"

#include "codegen/core/builtins.hpp"
#include "codegen/core/functions.hpp"
#include "codegen/core/targets.hpp"
#include "codegen/passes/footprint.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace spoke::codegen {
namespace {

using namespace llvm;

/// A longer kernel is bound by its arithmetic, and needs its registers for itself.
constexpr unsigned most_instructions = 1000;
/// The runtime compares each access with each of the other parts'.
constexpr std::size_t most_accesses = 64;
/// To overlap launches, it works through the steps as each is made.
constexpr std::size_t most_steps_at_launch = 600;

/// Of a call to something other than a builtin.
bool is_quiet(const CallBase& call) {
  const auto* hint = dyn_cast<IntrinsicInst>(&call);
  return (call.onlyAccessesArgMemory() || (hint && hint->isAssumeLikeIntrinsic())) && !call.doesNotReturn();
}

/// Whether it may do more than touch what its operands point to, or tell others that earlier work is done.
bool has_other_effects(const Instruction& instruction) {
  if (instruction.isAtomic() || instruction.isVolatile()) return true;
  const auto* call = dyn_cast<CallInst>(&instruction);
  if (!call) return false;
  const std::optional<builtin> which = builtin_of(*call);
  if (!which) return kept_callee(*call) || call->isInlineAsm() || !is_quiet(*call);
  if (*which >= builtin::group_barrier && *which <= builtin::fence)
    return constant_argument<scope>(*call, call->arg_size() - 1).value_or(scope::system) >= scope::device;
  return *which >= builtin::atomic32 && *which <= builtin::compare_exchange64 &&
         !call->onlyAccessesInaccessibleMemOrArgMem();
}

/// What keeps it from being fused, or null.
const char* obstacle_at(const Instruction& instruction) {
  if (instruction.isAtomic() || instruction.isVolatile()) return "has atomics";
  const auto* call = dyn_cast<CallBase>(&instruction);
  if (!call) return nullptr;
  if (const std::optional<builtin> which = builtin_of(*call)) {
    if (*which <= builtin::group_count || *which >= builtin::native) return nullptr;
    if (*which == builtin::workspace) return "has a reduction";
    if (*which >= builtin::dynamic_local) return "uses local memory";
    return *which >= builtin::atomic32 ? "has atomics" : "has barriers, fences or sub-groups";
  }
  if (kept_callee(*call) || call->isInlineAsm()) return "calls code that is not inlined";
  return is_quiet(*call) ? nullptr : "may print or stop";
}

const char* obstacle_in(const kernel_module& kernel) {
  if (!calls_to(*kernel.module, builtin::workspace).empty()) return "has a reduction";
  if (any_of(kernel.module->globals(), is_local_variable)) return "uses local memory";
  for (const Instruction& instruction : instructions(*kernel.entry)) {
    if (const char* found = obstacle_at(instruction)) return found;
  }
  if (has_back_edge(*kernel.entry)) return "has a loop";
  return kernel.entry->getInstructionCount() > most_instructions ? "is long" : nullptr;
}

/// Whether another work-group could write it, or see it written.
bool may_be_shared(const Value* pointer, const kernel_module& kernel) {
  SmallVector<const Value*> objects;
  getUnderlyingObjects(pointer, objects, nullptr, 0);
  return any_of(objects, [&](const Value* object) {
    const auto* variable = dyn_cast<GlobalVariable>(object);
    const std::optional<builtin> called = builtin_of(*object);
    return !isa<AllocaInst>(object) && object != kernel.entry->getArg(0) &&
           called != builtin::dynamic_local && called != builtin::scratch &&
           !(variable && (variable->isConstant() || is_local_variable(*variable)));
  });
}

}  // namespace

void find_shared_accesses(kernel_module& kernel) {
  format::access_facts& facts = kernel.facts.accesses;
  const char* const obstacle = kernel.job.parts.empty() ? obstacle_in(kernel) : "is fused";
  facts.obstacle = obstacle ? obstacle : "";
  const bool may_overlap = traits_of(kernel.job.target.kind).overlaps_launches &&
                           none_of(instructions(*kernel.entry), has_other_effects);
  if (obstacle && !may_overlap) return;

  std::vector<Use*> writes;
  std::vector<Use*> reads;
  for (Instruction& instruction : instructions(*kernel.entry)) {
    if (!instruction.mayReadOrWriteMemory()) continue;
    for (Use& operand : instruction.operands()) {
      const bool is_stored = isa<StoreInst>(instruction) && operand.getOperandNo() == 0;
      if (!operand->getType()->isPointerTy() || is_stored || isa<Function>(operand) ||
          !may_be_shared(operand, kernel))
        continue;
      const bool is_source = isa<MemTransferInst>(instruction) && operand.getOperandNo() == 1;
      (instruction.mayWriteToMemory() && !is_source ? writes : reads).push_back(&operand);
    }
  }
  const std::size_t count = writes.size() + reads.size();
  if (!obstacle && count > most_accesses) facts.obstacle = "is long";
  if (count > (may_overlap ? most_steps_at_launch : most_accesses)) return;
  facts.addresses = bound_accesses(kernel, to_vector(concat<Use*>(writes, reads)));
  facts.writes = writes.size();
  facts.pointers = kernel.facts.pointers;
  facts.allows_overlap = may_overlap && facts.addresses.steps.size() <= most_steps_at_launch;
  if (!facts.allows_overlap && !facts.obstacle.empty()) facts.addresses = {};
}

}  // namespace spoke::codegen
