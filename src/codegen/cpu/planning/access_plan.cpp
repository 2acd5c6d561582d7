#include "codegen/cpu/planning/access_plan.hpp"

#include "codegen/cpu/scalar/region.hpp"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

namespace spoke::codegen::cpu {

using namespace llvm;

namespace {

constexpr std::int64_t most_interleaved_members = 8;
/// Bounds the search for a group, which would otherwise be quadratic in the size of a block.
constexpr unsigned most_candidates = 48;
constexpr unsigned row_unrolling = 4;
constexpr unsigned largest_row_loop = 100;

/// The kind of an access that needs no group, if it has one.
std::optional<access_kind> simple_kind(const Instruction& access, const pattern_analysis& patterns) {
  if (!fits_vectors(access)) return access_kind::lane_by_lane;
  const std::optional<std::int64_t> stride = patterns[getLoadStorePointerOperand(&access)].stride;
  if (stride == 0) return access_kind::uniform;
  if (stride == element_bytes(access) || stride == -element_bytes(access)) return access_kind::contiguous;
  return std::nullopt;
}

std::optional<butterfly> match_butterfly(const Instruction& access, const pattern_analysis& patterns) {
  using namespace PatternMatch;
  const auto* address = dyn_cast<GetElementPtrInst>(getLoadStorePointerOperand(&access));
  if (!address || address->getNumIndices() != 1 || !patterns[address->getPointerOperand()].is_uniform() ||
      std::cmp_not_equal(
          access.getDataLayout().getTypeAllocSize(address->getSourceElementType()).getFixedValue(),
          element_bytes(access))) {
    return std::nullopt;
  }
  Value* index = address->getOperand(1);
  butterfly found{address->getOperand(0), nullptr, nullptr, !isa<ZExtInst>(index)};
  if (!match(index, m_ZExtOrSExtOrSelf(m_Xor(m_Value(found.position), m_Value(found.flipped)))))
    return std::nullopt;
  if (patterns[found.position].is_uniform()) std::swap(found.position, found.flipped);
  const bool fits = patterns[found.position].stride == 1 && patterns[found.flipped].is_uniform() &&
                    found.position->getType()->getIntegerBitWidth() >= 8;
  return fits ? std::optional(found) : std::nullopt;
}

bool conflicts(Instruction& other, Instruction& access, AAResults& aliases) {
  if (!other.mayReadOrWriteMemory()) return false;
  const ModRefInfo effect = aliases.getModRefInfo(&other, MemoryLocation::get(&access));
  return isa<LoadInst>(access) ? isModSet(effect) : isModOrRefSet(effect);
}

class group_finder {
public:
  /// `earlier` has the groups that start before `first`.
  group_finder(Instruction& first, const access_plan& earlier, const pattern_analysis& patterns,
               processor& cpu, bool is_masked)
      : first_(first),
        earlier_(earlier),
        patterns_(patterns),
        cpu_(cpu),
        is_masked_(is_masked),
        address_(patterns[getLoadStorePointerOperand(&first)]),
        bytes_(element_bytes(first)) {}

  access_group find() {
    if (!address_.is_certain() && fits_vectors(first_) && cpu_.gathers(bytes_)) {
      if (const auto pattern = match_butterfly(first_, patterns_))
        return alone(access_kind::permuted, *pattern);
    }
    if (const auto kind = simple_kind(first_, patterns_)) return alone(*kind);
    // The distance between neighbouring lanes, in elements, if shuffling could cover it.
    const bool is_regular = address_.stride > 0 && *address_.stride % bytes_ == 0 && !is_masked_;
    const std::int64_t step = is_regular ? *address_.stride / bytes_ : INT64_MAX;
    const bool loads = isa<LoadInst>(first_);

    // Two-source shuffles are single instructions only with AVX-512.
    const std::int64_t quickest = bytes_ < 4 ? most_interleaved_members : cpu_.has_mask_registers() ? 4 : 3;
    if (step <= quickest && !address_.guarded) {
      access_group group = collect(access_kind::interleaved, step);
      if (loads || std::cmp_equal(group.span(), step)) return group;
    }
    if (bytes_ >= 4 && patterns_.lanes.width >= 4) {
      access_group group = collect(access_kind::transposed, cache_line / bytes_);
      if (group.members.size() > 1) return group;
    }
    const std::int64_t worthwhile = std::clamp<std::int64_t>(
        lanes_per_register(first_, patterns_.lanes.width, cpu_) / 2, 2, most_interleaved_members);
    if (loads && step <= worthwhile) return alone(access_kind::interleaved);
    return alone(address_.is_certain() && !is_masked_ ? access_kind::strided : access_kind::scattered);
  }

private:
  struct neighbour {
    Instruction* access;
    /// In elements, from the first.
    std::int64_t distance;
  };

  access_group alone(access_kind kind, butterfly permutation = {}) const {
    return {kind, {{&first_, 0}}, {&first_, 0}, permutation};
  }

  std::optional<std::int64_t> distance_to(Instruction& other) const {
    Value* pointer = getLoadStorePointerOperand(&other);
    if (!fits_vectors(other) || element_bytes(other) != bytes_ || patterns_[pointer] != address_)
      return std::nullopt;
    ScalarEvolution& evolution = patterns_.evolution;
    const auto bytes = evolution.computeConstantDifference(
        evolution.getSCEV(pointer), evolution.getSCEV(getLoadStorePointerOperand(&first_)));
    if (!bytes || bytes->srem(bytes_) != 0 || bytes->getSignificantBits() > 16) return std::nullopt;
    return bytes->getSExtValue() / bytes_;
  }

  /// In program order: the accesses near the first that could be done at the same moment.
  SmallVector<neighbour> neighbours(std::int64_t span) const {
    AAResults& aliases = cpu_.aliases(patterns_.region);
    SmallVector<neighbour> found = {{&first_, 0}};
    SmallVector<Instruction*> passed;
    unsigned candidates = 0;
    for (Instruction& other : make_range(std::next(first_.getIterator()), first_.getParent()->end())) {
      if (!other.mayReadOrWriteMemory()) continue;
      const access_group* taken = earlier_.group_of(other);
      const bool is_candidate = other.getOpcode() == first_.getOpcode() && !taken;
      if (is_candidate && ++candidates > most_candidates) break;
      const auto distance = is_candidate ? distance_to(other) : std::nullopt;
      const auto is_near = [&](const neighbour& each) {
        return each.distance != *distance && std::abs(each.distance - *distance) < span;
      };
      // Loads move up, and stores move down.
      const auto holds_back = [&](Instruction* between) { return conflicts(*between, other, aliases); };
      const auto must_precede = [&](const neighbour& each) {
        return conflicts(other, *each.access, aliases);
      };
      if (distance && all_of(found, is_near) && (isa<StoreInst>(other) || none_of(passed, holds_back))) {
        found.push_back({&other, *distance});
      } else if (isa<StoreInst>(first_) && any_of(found, must_precede)) {
        break;
      } else if (other.mayWriteToMemory()) {
        passed.push_back(&other);
        if (!taken || taken->leader.access != &other) continue;
        // Stores from before the first load may have moved down to this one.
        for (const access_group::member& each : taken->members) {
          if (each.access->comesBefore(&first_)) passed.push_back(each.access);
        }
      }
    }
    return found;
  }

  access_group collect(access_kind kind, std::int64_t span) const {
    SmallVector<neighbour> found = neighbours(span);
    const bool stores = isa<StoreInst>(first_);
    if (stores) {
      const auto is_present = [&](std::int64_t distance) {
        return std::ranges::count(found, distance, &neighbour::distance) != 0;
      };
      std::int64_t low = 0;
      std::int64_t high = 0;
      while (is_present(low - 1)) --low;
      while (is_present(high + 1)) ++high;
      erase_if(found, [&](const neighbour& each) { return each.distance < low || each.distance > high; });
    }
    const std::int64_t lowest = std::ranges::min(found, {}, &neighbour::distance).distance;
    access_group group{kind, {}, {}};
    for (const neighbour& each : found)
      group.members.push_back({each.access, static_cast<unsigned>(each.distance - lowest)});
    group.leader = stores ? group.members.back() : group.members.front();
    std::ranges::sort(group.members, {}, &access_group::member::position);
    return group;
  }

  Instruction& first_;
  const access_plan& earlier_;
  const pattern_analysis& patterns_;
  processor& cpu_;
  const bool is_masked_;
  const lane_pattern address_;
  const std::int64_t bytes_;
};

/// The address in the loop's first iteration, if each iteration reads the next element.
const SCEV* start_of_row(LoadInst& load, const Loop& loop, const pattern_analysis& patterns,
                         AAResults& aliases) {
  if (simple_kind(load, patterns) || element_bytes(load) < 4) return nullptr;
  const auto* address = dyn_cast<SCEVAddRecExpr>(patterns.evolution.getSCEV(load.getPointerOperand()));
  if (!address || address->getLoop() != &loop || !address->isAffine()) return nullptr;
  const auto* step = dyn_cast<SCEVConstant>(address->getOperand(1));
  if (!step || step->getAPInt() != element_bytes(load)) return nullptr;
  return none_of(*load.getParent(), [&](Instruction& other) { return conflicts(other, load, aliases); })
             ? address->getStart()
             : nullptr;
}

}  // namespace

access_plan::access_plan(const pattern_analysis& patterns, processor& cpu, bool is_whole) {
  for (Instruction& access : instructions(patterns.region)) {
    if (!isa<LoadInst, StoreInst>(access) || group_of(access)) continue;
    const bool is_masked = !is_whole || !patterns.control().runs_unmasked(access.getParent());
    const access_group& group =
        groups_.emplace_back(group_finder(access, *this, patterns, cpu, is_masked).find());
    for (const access_group::member& each : group.members) group_of_[each.access] = &group;
  }
}

bool fits_vectors(const Instruction& access) {
  Type* type = getLoadStoreType(&access);
  const std::int64_t bytes = element_bytes(access);
  return !access.isAtomic() && !access.isVolatile() && VectorType::isValidElementType(type) && bytes <= 8 &&
         access.getDataLayout().getTypeSizeInBits(type) == 8 * static_cast<std::uint64_t>(bytes);
}

std::int64_t element_bytes(const Instruction& access) {
  return access.getDataLayout().getTypeAllocSize(getLoadStoreType(&access));
}

unsigned lanes_per_register(const Instruction& access, unsigned width, const processor& cpu) {
  return std::min<unsigned>(width, cpu.register_bits() / 8 / element_bytes(access));
}

bool unroll_row_loops(Function& region, processor& cpu) {
  if (cpu.loops(region).empty()) return false;
  const pattern_analysis patterns(region, cpu, {cpu.lanes(), 0, recovery::abandon});
  SCEVExpander expander(patterns.evolution, "row");
  SmallVector<Loop*> chosen;
  for (Loop* loop : patterns.loops.getLoopsInPreorder()) {
    BasicBlock* body = loop->getHeader();
    if (loop->getNumBlocks() != 1 || body->size() > largest_row_loop ||
        patterns.control().level_of(loop).diverges ||
        !patterns.evolution.hasLoopInvariantBackedgeTakenCount(loop) || any_of(*body, joins_lanes)) {
      continue;
    }
    // A counter of 64 bits shows the distances between the copies, whatever the type of the user's index.
    PHINode* iteration = nullptr;
    for (Instruction& instruction : *body) {
      auto* load = dyn_cast<LoadInst>(&instruction);
      const SCEV* start = load ? start_of_row(*load, *loop, patterns, cpu.aliases(region)) : nullptr;
      Instruction* before = loop->getLoopPreheader()->getTerminator();
      if (!start || !expander.isSafeToExpandAt(start, before)) continue;
      IRBuilder<> builder(body, body->begin());
      if (!iteration) {
        iteration = builder.CreatePHI(builder.getInt64Ty(), 2);
        builder.SetInsertPoint(body->getTerminator());
        iteration->addIncoming(builder.getInt64(0), before->getParent());
        iteration->addIncoming(builder.CreateAdd(iteration, builder.getInt64(1)), body);
        chosen.push_back(loop);
      }
      builder.SetInsertPoint(load);
      load->setOperand(
          0, builder.CreateGEP(load->getType(), expander.expandCodeFor(start, nullptr, before), iteration));
    }
  }
  expander.clear();
  if (!chosen.empty()) cpu.unroll(chosen, row_unrolling);
  return !chosen.empty();
}

}  // namespace spoke::codegen::cpu
