// The figures are reciprocal throughputs and latencies in cycles, rounded from those of Zen 3 and Zen 4.
// TargetTransformInfo does not serve: it counts an atomic update or an integer division as one cycle, and a
// vector's integer division or an AVX2 gather as its own slow expansion, which is not the code that we emit.
#include "codegen/cpu/planning/cost.hpp"

#include "codegen/core/functions.hpp"
#include "codegen/cpu/maths/vector_maths.hpp"
#include "codegen/cpu/planning/access_plan.hpp"
#include "codegen/cpu/planning/operation_kind.hpp"
#include "codegen/cpu/scalar/region.hpp"

#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/IR/IntrinsicInst.h>

#include <cmath>

namespace spoke::codegen::cpu {

using namespace llvm;

namespace {

constexpr double unknown_trips = 24;
constexpr double simple_cycles = 0.3;
constexpr double vector_operation_cycles = 0.5;
/// A branch that depends on data is mispredicted now and then.
constexpr double unpredictable_branch_cycles = 3;
constexpr double gathered_element_cycles = 1.2;
constexpr double scattered_element_cycles = 1.6;
constexpr double maths_cycles = 20;

bool divides(const Instruction& instruction) {
  const auto* call = dyn_cast<IntrinsicInst>(&instruction);
  return instruction.getOpcode() == Instruction::FDiv ||
         (call && call->getIntrinsicID() == Intrinsic::sqrt) ||
         (instruction.isIntDivRem() && !isa<Constant>(instruction.getOperand(1)));
}

bool calls_library(const Instruction& instruction) {
  return has_vector_maths(instruction) ||
         (isa<CallInst>(instruction) && !isa<IntrinsicInst>(instruction) && !joins_lanes(instruction));
}

bool is_free(const Instruction& instruction) {
  return isa<PHINode, GetElementPtrInst, TruncInst, ZExtInst, SExtInst, BitCastInst, FreezeInst, AllocaInst>(
             instruction) ||
         loads_launch_constant(instruction) || tests_rows_part(instruction);
}

double scalar_cost(const Instruction& instruction) {
  if (is_free(instruction)) return 0;
  // A function's blocks stand for its size, which would take a walk to count.
  if (const Function* callee = kept_callee(instruction))
    return maths_cycles * std::min<std::size_t>(callee->size(), 50);
  if (calls_library(instruction)) return maths_cycles;
  if (divides(instruction)) return 5;
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction)) {
    return getAtomicSyncScopeID(&instruction) == SyncScope::SingleThread ? 1.5 : 15;
  }
  if (isa<StoreInst>(instruction)) return 0.7;
  return isa<LoadInst>(instruction) || instruction.getType()->isFloatingPointTy() ? 0.45 : simple_cycles;
}

class model {
public:
  model(const pattern_analysis& patterns, processor& cpu, bool is_vector)
      : patterns_(patterns),
        cpu_(cpu),
        accesses_(patterns, cpu, true),
        width_(is_vector ? patterns.lanes.width : 1) {}

  double cycles_per_item() const { return (1 + level_cost(nullptr)) / width_; }

private:
  bool is_wide(const Value* value) const { return width_ > 1 && !patterns_[value].stride; }

  double registers(Type* type) const {
    if (!type->isSized()) return 0;
    const std::uint64_t bits =
        type->isIntegerTy(1) ? 32 : patterns_.region.getDataLayout().getTypeSizeInBits(type).getFixedValue();
    return std::max(1.0, static_cast<double>(bits * width_) / cpu_.register_bits());
  }

  double access_cost(const Instruction& access) const {
    const bool is_masked = !patterns_.control().runs_unmasked(access.getParent());
    const bool stores = isa<StoreInst>(access);
    const double vectors = registers(getLoadStoreType(&access));
    const lane_pattern address = patterns_[getLoadStorePointerOperand(&access)];
    const double check = address.guarded ? 1 : 0;
    const access_group& group = *accesses_.group_of(access);
    switch (group.kind) {
      case access_kind::uniform: return 1 + check;
      case access_kind::contiguous: return vectors * (stores ? 1.5 : 0.8) * (is_masked ? 1.3 : 1) + check;
      case access_kind::interleaved: return width_ * (stores ? 0.5 : 0.3) + check;
      case access_kind::transposed: {
        const double pieces = divideCeil(group.span() * element_bytes(access), 16);
        return width_ * (pieces * (stores ? 1.2 : 0.6) + (address.is_certain() ? 0 : 0.5)) /
                   group.members.size() +
               2 * vectors;
      }
      case access_kind::permuted: return vectors * (stores ? 4 : 3) + 1;
      case access_kind::strided: return width_ * (stores ? 1.2 : 0.7);
      case access_kind::scattered:
        return width_ * (stores ? scattered_element_cycles : gathered_element_cycles);
      case access_kind::lane_by_lane: break;
    }
    return width_ * 2;
  }

  double cost(const Instruction& instruction) const {
    if (width_ == 1) return scalar_cost(instruction);
    if (isa<PHINode>(instruction)) {
      return patterns_.control().merges(instruction.getParent())
                 ? vector_operation_cycles * registers(instruction.getType())
                 : 0;
    }
    if (instruction.isTerminator()) return simple_cycles;
    const lane_pattern pattern = patterns_[&instruction];
    if (isa<StoreInst>(instruction) || (isa<LoadInst>(instruction) && !pattern.is_uniform()))
      return access_cost(instruction);
    const bool is_test = pattern.guarded && isa<ICmpInst>(instruction);
    if (pattern.stride && !is_test && !(kept_callee(instruction) && instruction.getType()->isVoidTy()))
      return scalar_cost(instruction) + (patterns_.restarts_at(&instruction) ? 1 : 0);

    const double vectors =
        registers(isa<CmpInst>(instruction) ? instruction.getOperand(0)->getType() : instruction.getType());
    switch (classify_operation(instruction, patterns_)) {
      case operation_kind::element_wise:
        return vectors * (divides(instruction) ? 8 : vector_operation_cycles);
      case operation_kind::division: return width_ * 1.5;
      // Its chain is so long that the processor stalls for about as long as one vector takes.
      case operation_kind::maths:
      case operation_kind::call: return (vectors + 1) * scalar_cost(instruction);
      case operation_kind::sub_group: return vectors;
      case operation_kind::combined_atomic: return 6 + scalar_cost(instruction);
      case operation_kind::lane_by_lane: break;
    }
    return width_ * (scalar_cost(instruction) + 1);
  }

  double latency(const Instruction& instruction) const {
    if (is_free(instruction)) return 0;
    // An address that depends on the last iteration's data seldom finds the nearest cache.
    if (isa<LoadInst>(instruction)) return is_wide(instruction.getOperand(0)) ? 60 : 10;
    if (calls_library(instruction)) return 50;
    if (divides(instruction)) return 14;
    if (instruction.getType()->isFloatingPointTy() && !isa<SelectInst>(instruction)) return 4;
    return instruction.getOpcode() == Instruction::Mul || (isa<CmpInst>(instruction) && is_wide(&instruction))
               ? 3
               : 1;
  }

  /// The longest chain from a value to the same value in the next iteration.
  double recurrence(const Loop& loop) const {
    double longest = 0;
    for (const PHINode& phi : loop.getHeader()->phis()) {
      DenseMap<const Value*, double> ready = {{&phi, 0}};
      for (const schedule::step& step : patterns_.control().level_of(&loop).steps) {
        for (const Instruction& instruction : *step.block) {
          if (isa<PHINode>(instruction) && step.block == loop.getHeader()) continue;
          double start = -1;
          for (const Value* operand : instruction.operand_values())
            start = std::max(start, ready.lookup_or(operand, -1));
          if (start >= 0) ready[&instruction] = start + latency(instruction);
        }
      }
      longest = std::max(longest, ready.lookup(phi.getIncomingValueForBlock(loop.getLoopLatch())));
    }
    return longest;
  }

  /// What an iteration spends on vectors that do not fit the registers.
  double spills(const Loop& loop) const {
    double needed = 2 * registers(Type::getFloatTy(loop.getHeader()->getContext()));
    for (const PHINode& phi : loop.getHeader()->phis()) {
      if (is_wide(&phi)) needed += registers(phi.getType());
    }
    SmallPtrSet<const Value*, 16> invariants;
    for (const BasicBlock* block : loop.blocks()) {
      for (const Instruction& instruction : *block) {
        for (const Value* operand : instruction.operand_values()) {
          // These can be read from memory at little cost.
          if (is_wide(operand) && loop.isLoopInvariant(operand) && invariants.insert(operand).second) {
            needed += registers(operand->getType()) / 2;
          }
        }
      }
    }
    return std::max(0.0, needed - cpu_.register_count()) * 1.5;
  }

  double loop_cost(const Loop& loop) const {
    const bool diverges = patterns_.control().level_of(&loop).diverges;
    const unsigned known_trips = patterns_.evolution.getSmallConstantTripCount(&loop);
    double trips = known_trips != 0 ? known_trips : unknown_trips;
    double iteration = level_cost(&loop);
    if (width_ > 1) {
      iteration += spills(loop);
      // The slowest lane sets the pace, unless the lanes only count from neighbouring starts.
      if (diverges && depends_on_data(loop)) trips *= 1 + 0.12 * std::log2(width_);
    }
    if (!loop.isInnermost()) return trips * iteration;
    // The processor overlaps the end of one work-item's chain with the start of the next.
    return trips * std::max(iteration, recurrence(loop) * (width_ == 1 && diverges ? 0.7 : 1));
  }

  bool depends_on_data(const BasicBlock& block) const {
    const Value* condition = branch_condition(block);
    return condition && !patterns_[condition].stride;
  }

  bool depends_on_data(const Loop& loop) const {
    return any_of(loop.blocks(), [&](const BasicBlock* block) {
      return loop.isLoopExiting(block) && depends_on_data(*block);
    });
  }

  double level_cost(const Loop* loop) const {
    const schedule::level& body = patterns_.control().level_of(loop);
    std::vector<double> frequencies;
    double total = 0;
    for (const schedule::step& step : body.steps) {
      double frequency = frequencies.empty() ? 1 : frequencies[step.dominator];
      // Some lane usually takes each side of a divergent branch.
      if (!frequencies.empty() && !step.follows_dominator)
        frequency *= width_ > 1 && !step.alone ? 0.95 : 0.7;
      frequencies.push_back(frequency);
      if (step.inner) {
        total += frequency * loop_cost(*step.inner);
        continue;
      }
      if (isa<UnreachableInst>(step.block->getTerminator())) continue;
      double cycles = 0;
      for (const Instruction& instruction : *step.block) cycles += cost(instruction);
      if (width_ > 1 && step.diverges)
        cycles += 1 + vector_operation_cycles * registers(Type::getInt1Ty(step.block->getContext()));
      if (width_ == 1 && depends_on_data(*step.block) && !(loop && loop->isLoopExiting(step.block)))
        cycles += unpredictable_branch_cycles;
      total += frequency * cycles;
    }
    return total;
  }

  const pattern_analysis& patterns_;
  processor& cpu_;
  const access_plan accesses_;
  const unsigned width_;
};

}  // namespace

double scalar_cycles(const pattern_analysis& patterns, processor& cpu) {
  return model(patterns, cpu, false).cycles_per_item();
}

double vector_cycles(const pattern_analysis& patterns, processor& cpu) {
  return model(patterns, cpu, true).cycles_per_item();
}

}  // namespace spoke::codegen::cpu
