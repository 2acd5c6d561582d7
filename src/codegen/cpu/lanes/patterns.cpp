#include "codegen/cpu/lanes/patterns.hpp"

#include "codegen/core/builtins.hpp"
#include "codegen/cpu/lanes/strides.hpp"
#include "codegen/cpu/scalar/region.hpp"

#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace spoke::codegen::cpu {

using namespace llvm;

namespace {

bool decides_loop_exit(const Instruction& condition, const LoopInfo& loops) {
  return any_of(condition.users(), [&](const User* user) {
    const auto& next = cast<Instruction>(*user);
    if (!isa<BranchInst>(next)) {
      return next.getType()->isIntegerTy(1) && !isa<PHINode>(next) && decides_loop_exit(next, loops);
    }
    const Loop* loop = loops.getLoopFor(next.getParent());
    return loop && loop->isLoopExiting(next.getParent());
  });
}

bool acquires(const Instruction& instruction) {
  if (const auto* fence = dyn_cast<FenceInst>(&instruction)) return isAcquireOrStronger(fence->getOrdering());
  if (const auto* update = dyn_cast<AtomicRMWInst>(&instruction))
    return isAcquireOrStronger(update->getOrdering());
  if (const auto* load = dyn_cast<LoadInst>(&instruction)) return isAcquireOrStronger(load->getOrdering());
  const auto* exchange = dyn_cast<AtomicCmpXchgInst>(&instruction);
  return exchange && isAcquireOrStronger(exchange->getSuccessOrdering());
}

/// The least that is true of both.
lane_pattern meet(lane_pattern one, lane_pattern other) {
  if (!one.stride || one.stride != other.stride) return lane_pattern::varying();
  return {one.stride, one.guarded || other.guarded};
}

}  // namespace

pattern_analysis::pattern_analysis(Function& region, processor& cpu, const lane_set& lanes)
    : region(region),
      lanes(lanes),
      loops(cpu.loops(region)),
      evolution(cpu.evolution(region)),
      schedule_(region, cpu.dominators(region), loops),
      takes_locks_(lanes.width == 0 && may_spin(loops) && any_of(instructions(region), acquires)) {
  for (const Argument& given : region.args()) patterns_[&given] = of_parameter(given);
  // Patterns start hopeful and only worsen. Divergent branches make phis vary, which makes more branches
  // diverge.
  do {
    while (propagate()) {
    }
  } while (schedule_.plan([&](const Value* condition) { return (*this)[condition].is_uniform(); }));
}

lane_pattern pattern_analysis::operator[](const Value* value) const {
  return patterns_.lookup_or(value, lane_pattern::uniform());
}

lane_pattern pattern_analysis::of_parameter(const Argument& given) const {
  if (!lanes.parameters.empty()) return lanes.parameters[given.getArgNo()];
  const auto which = static_cast<parameter>(given.getArgNo());
  if (lanes.width == 0) {
    const bool differs = is_contained(
        {parameter::x, parameter::y, parameter::z, parameter::slot, parameter::sub_group, parameter::lane},
        which);
    return differs ? lane_pattern::varying() : lane_pattern::uniform();
  }
  const bool counts_lanes = given.getArgNo() == index_of(parameter::x, lanes.axis) ||
                            is_contained({parameter::slot, parameter::lane, parameter::vector_lane}, which);
  return {counts_lanes ? 1 : 0};
}

std::optional<lane_pattern> pattern_analysis::of_phi(const PHINode& phi) const {
  if (schedule_.merges(phi.getParent())) return lane_pattern::varying();
  std::optional<lane_pattern> common;
  for (const Value* incoming : phi.incoming_values()) {
    const bool not_reached_yet = isa<Instruction>(incoming) && !patterns_.contains(incoming);
    if (not_reached_yet || isa<UndefValue>(incoming)) continue;
    common = meet(common.value_or((*this)[incoming]), (*this)[incoming]);
  }
  return common;
}

lane_pattern pattern_analysis::of_instruction(Instruction& instruction, bool may_restart) {
  const bool one_sub_group = lanes.width != 0;
  const auto is_uniform = [&](const Value* operand) { return (*this)[operand].is_uniform(); };
  const auto uniform_if = [](bool condition) {
    return condition ? lane_pattern::uniform() : lane_pattern::varying();
  };

  // By now the lanes share each variable, and have their own parts of it.
  if (isa<AllocaInst>(instruction)) return uniform_if(one_sub_group);
  if (const auto which = builtin_of(instruction)) {
    const bool shuffles = which == builtin::shuffle32 || which == builtin::shuffle64;
    const bool same_source =
        shuffles && (is_uniform(instruction.getOperand(0)) || is_uniform(instruction.getOperand(1)));
    return uniform_if(one_sub_group && (which == builtin::ballot64 || same_source));
  }
  if (all_of(instruction.operand_values(), is_uniform)) {
    // Lanes load at the same moment, but sub-groups do not.
    if (const auto* load = dyn_cast<LoadInst>(&instruction)) {
      const bool never_changes =
          loads_launch_constant(*load) || load->hasMetadata(LLVMContext::MD_invariant_load);
      return uniform_if(one_sub_group || (load->isSimple() && (never_changes || !takes_locks_)));
    }
    return uniform_if(!instruction.mayWriteToMemory());
  }

  restarts_.erase(&instruction);
  const std::optional<stride_rule> rule = one_sub_group ? find_stride(instruction, *this) : std::nullopt;
  if (!rule) return lane_pattern::varying();
  const bool inherits_guard =
      any_of(instruction.operand_values(), [&](const Value* operand) { return (*this)[operand].guarded; });
  if (rule->needs_guard && !inherits_guard && may_restart && guard_is_likely(instruction)) {
    restarts_.insert(&instruction);
    return {rule->stride};
  }
  return {rule->stride, rule->needs_guard || inherits_guard};
}

bool pattern_analysis::guard_is_likely(Instruction& instruction) const {
  if (lanes.on_failure == recovery::shorten) {
    return instruction.isIntDivRem() && (*this)[instruction.getOperand(0)].stride == 1 &&
           !loops.getLoopFor(instruction.getParent()) && leads_to<GetElementPtrInst>(instruction);
  }
  // A distance from the middle is negative for half of the work-items.
  if (const auto* call = dyn_cast<IntrinsicInst>(&instruction);
      call && call->getIntrinsicID() == Intrinsic::abs)
    return leads_to<GetElementPtrInst>(instruction);
  if (instruction.isBitwiseLogicOp() || instruction.isShift())
    return leads_to<GetElementPtrInst, ICmpInst>(instruction);
  if (!isa<ICmpInst, MinMaxIntrinsic, SaturatingInst>(instruction)) return true;
  Value* moving = instruction.getOperand(0);
  Value* bound = instruction.getOperand(1);
  if ((*this)[moving].is_uniform()) std::swap(moving, bound);

  // Among so few values, as in `lane == 0`, the boundary lies between the lanes at hand too often.
  const std::uint64_t values_at_hand = std::abs(*(*this)[moving].stride) * lanes.width;
  if (!evolution.getSignedRange(evolution.getSCEV(moving)).isSizeLargerThan(2 * values_at_hand)) return false;

  // A loop that runs up to the boundary, or across it as in `j != i`, would be abandoned every time.
  const auto* comparison = dyn_cast<ICmpInst>(&instruction);
  const Loop* loop = loops.getLoopFor(instruction.getParent());
  if (!comparison || !loop) return true;
  return !comparison->isEquality() && !decides_loop_exit(*comparison, loops) &&
         loop->getOutermostLoop()->isLoopInvariant(bound);
}

bool pattern_analysis::propagate() {
  bool changed = false;
  for (BasicBlock* block : schedule_.blocks()) {
    bool may_restart = lanes.on_failure != recovery::none && !schedule_.follows_change(block);
    for (Instruction& instruction : *block) {
      may_restart = may_restart && !changes_memory(instruction);
      if (instruction.getType()->isVoidTy()) continue;
      const auto known = patterns_.find(&instruction);
      if (known != patterns_.end() && !known->second.stride) continue;

      const auto* phi = dyn_cast<PHINode>(&instruction);
      lane_pattern found =
          phi ? of_phi(*phi).value_or(lane_pattern::uniform()) : of_instruction(instruction, may_restart);
      if (known != patterns_.end()) {
        found = meet(found, known->second);
        if (!found.is_certain()) restarts_.erase(&instruction);
        if (found == known->second) continue;
      }
      patterns_[&instruction] = found;
      changed = true;
    }
  }
  return changed;
}

}  // namespace spoke::codegen::cpu
