#include "codegen/cpu/planning/plan.hpp"

#include "codegen/core/functions.hpp"
#include "codegen/cpu/maths/vector_maths.hpp"
#include "codegen/cpu/planning/access_plan.hpp"
#include "codegen/cpu/planning/cost.hpp"
#include "codegen/cpu/planning/operation_kind.hpp"
#include "codegen/cpu/planning/rows_in_step.hpp"
#include "codegen/cpu/planning/streaming.hpp"
#include "codegen/cpu/scalar/prepare.hpp"
#include "codegen/passes/atomics.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/FormatVariadic.h>

namespace spoke::codegen::cpu {

using namespace llvm;

namespace {

constexpr unsigned narrowest_vector = 4;
/// Masks must fit 64 bits.
constexpr unsigned widest_vector = 64;
constexpr unsigned most_registers_per_value = 4;
/// Instructions times registers. Beyond this, interleaving costs more in compile time than it is likely to
/// save.
constexpr unsigned interleaving_budget = 800;
/// The same for rows in step, whose shared part is not repeated.
constexpr unsigned rows_budget = 1600;
constexpr unsigned most_rows = 8;
/// In a region of more instructions, masks and guards cost too little to be worth a second copy of it.
constexpr unsigned second_version_budget = 3000;
/// The same for a third version, which few launches need.
constexpr unsigned tiny_rows_budget = 500;
/// The caller's thread runs kernels too, and its stack is usually 8 MB.
constexpr std::uint64_t most_stack_bytes = 1 << 20;
/// A line for each column fills half of a first-level cache.
constexpr unsigned transposing_tile_width = 256;
/// A launch with fewer work-items stays in the caches.
constexpr std::uint64_t fewest_streaming_items = 1 << 20;
/// What a core gets when all of them use memory.
constexpr double memory_bytes_per_cycle = 2;
/// More code, or another axis, has to promise this share of the time or less.
constexpr double worthwhile_version = 0.9;
constexpr double worthwhile_axis = 0.6;

bool divides_for_address(const Instruction& instruction) {
  return instruction.isIntDivRem() && leads_to<GetElementPtrInst>(instruction);
}

unsigned code_size(const Function& body) {
  constexpr unsigned maths_size = 30;
  return body.getInstructionCount() + maths_size * count_if(instructions(body), has_vector_maths);
}

bool moves_narrow_elements(const Function& body) {
  return any_of(instructions(body), [](const Instruction& instruction) {
    return isa<StoreInst>(instruction) && getLoadStoreType(&instruction)->getScalarSizeInBits() < 32 &&
           !getLoadStoreType(&instruction)->isPointerTy();
  });
}

bool is_void_call(const Instruction& instruction) {
  return kept_callee(instruction) && instruction.getType()->isVoidTy();
}

/// Such as "3 contiguous accesses, 1 gather".
std::string summarise(const pattern_analysis& patterns, processor& cpu) {
  const access_plan accesses(patterns, cpu, true);
  std::map<StringRef, unsigned> counts;
  for (const Instruction& instruction : instructions(patterns.region)) {
    if (patterns.restarts_at(&instruction)) ++counts["guard"];
    if (isa<PHINode>(instruction) || instruction.isTerminator()) continue;
    if (!isa<StoreInst>(instruction) && !is_void_call(instruction) && patterns[&instruction].stride) continue;
    if (!isa<LoadInst, StoreInst>(instruction)) {
      const operation_kind kind = classify_operation(instruction, patterns);
      if (kind == operation_kind::maths) ++counts["vector maths call"];
      if (kind == operation_kind::call) ++counts["vector call"];
      if (kind == operation_kind::combined_atomic) ++counts["combined atomic"];
      if (kind == operation_kind::lane_by_lane) ++counts["lane-by-lane operation"];
      continue;
    }
    const bool stores = isa<StoreInst>(instruction);
    switch (accesses.group_of(instruction)->kind) {
      case access_kind::uniform: break;
      case access_kind::contiguous: ++counts[stores ? "contiguous store" : "contiguous load"]; break;
      case access_kind::interleaved: ++counts[stores ? "interleaved store" : "interleaved load"]; break;
      case access_kind::transposed: ++counts[stores ? "transposed store" : "transposed load"]; break;
      case access_kind::permuted: ++counts[stores ? "permuted store" : "permuted load"]; break;
      case access_kind::strided: ++counts[stores ? "strided store" : "strided load"]; break;
      case access_kind::scattered: ++counts[stores ? "scatter" : "gather"]; break;
      case access_kind::lane_by_lane: ++counts["lane-by-lane operation"]; break;
    }
  }
  for (const Loop* loop : patterns.loops.getLoopsInPreorder()) {
    if (patterns.control().level_of(loop).diverges) ++counts["divergent loop"];
  }
  std::string text;
  for (const auto& [what, count] : counts)
    text += formatv(", {0} {1}{2}", count, what, count == 1 ? "" : "s");
  return text;
}

unsigned row_axis(unsigned lane_axis) { return lane_axis == 0 ? 1 : 0; }

/// Tiles help if work-items in the next row use the same lines of memory, and a row is too long to keep them.
unsigned choose_tile_width(const region_plan& plan, unsigned lane_axis, processor& cpu) {
  Function& body = *plan.source.body;
  const unsigned next_axis = row_axis(lane_axis);
  if (!plan.general || argument(body, parameter::x, next_axis)->use_empty()) return 0;
  const pattern_analysis across(body, cpu, {cpu.lanes(), next_axis, recovery::abandon});
  unsigned width = 0;
  for (const Instruction& access : instructions(body)) {
    const Value* pointer = getLoadStorePointerOperand(&access);
    if (!pointer || memory_behind(pointer) != memory_kind::anywhere) continue;
    const std::optional<std::int64_t> along = (*plan.general)[pointer].stride;
    const Loop* loop = across.loops.getLoopFor(access.getParent());
    if (along != 0 && across[pointer].stride == 0 && loop &&
        !loop->getOutermostLoop()->isLoopInvariant(pointer))
      return widest_vector;
    if (across[pointer].stride == element_bytes(access) && (!along || std::abs(*along) >= cache_line))
      width = transposing_tile_width;
  }
  return width;
}

void choose_rows(region_plan& plan, const item_space& space, processor& cpu) {
  const pattern_analysis* main = plan.vectors();
  const unsigned axis = row_axis(space.lane_axis);
  const bool walks_rows = space.kind == traversal::rows || space.tile_width != 0;
  if (!main || !walks_rows || space.sees_sub_groups || !suits_rows_in_step(*main, axis)) return;
  const unsigned width = main->lanes.width;
  const std::uint64_t height = space.extent(axis) != 0 ? space.extent(axis) : most_rows;
  const std::uint64_t size = divideCeil(width, cpu.lanes()) * code_size(main->region);
  double least = vector_cycles(*main, cpu) * worthwhile_version;
  // Half of the registers are for the rows' sums.
  const std::uint64_t room = cpu.register_count() / 2 / divideCeil(width, cpu.lanes());
  for (unsigned rows = 2;
       rows <= std::min<std::uint64_t>({height, most_rows, main->loops.empty() ? room : most_rows}) &&
       rows * size <= rows_budget;
       rows *= 2) {
    Function& body = *put_rows_in_step(main->region, {rows, axis, space.extent(space.lane_axis)});
    auto candidate =
        std::make_unique<pattern_analysis>(body, cpu, lane_set{width, space.lane_axis, recovery::abandon});
    if (const double cycles = vector_cycles(*candidate, cpu) / rows; cycles < least) {
      least = cycles;
      plan.rows = rows;
      std::swap(plan.in_step, candidate);
    }
    if (!candidate) continue;
    cpu.forget(candidate->region);
    candidate->region.eraseFromParent();
  }
  if (plan.in_step) plan.description += formatv(", {0} rows at once", plan.rows);
}

class planner {
public:
  planner(const region& source, const item_space& space, unsigned axis, processor& cpu)
      : body_(*source.body), space_(space), axis_(axis), cpu_(cpu), plan{source, {}, {}} {
    const bool must_vectorise = any_of(instructions(body_), joins_lanes);
    is_sub_group_ = must_vectorise || !argument(body_, parameter::lane)->use_empty() ||
                    !argument(body_, parameter::sub_group)->use_empty();
    const std::uint64_t extent = space.extent(axis);
    width_ = is_sub_group_ ? space.sub_group_width
             : extent != 0 ? std::clamp<std::uint64_t>(PowerOf2Ceil(extent), narrowest_vector, cpu.lanes())
                           : cpu.lanes();
    for (const AllocaInst* variable : variables_of(body_)) stack_bytes_ += spread_size(*variable);

    choose_versions();
    const pattern_analysis& main = *plan.vectors();
    const double scalar = scalar_cycles(main, cpu);
    const std::string obstacle = must_vectorise ? "" : reason_to_stay_scalar(scalar);
    if (obstacle.empty()) {
      plan.description = formatv("vectorised {0} work-items wide along axis {1}{2}", main.lanes.width, axis,
                                 summarise(main, cpu));
      if (may_have_tiny_rows()) {
        plan.across_rows = analyse(width_, recovery::none);
        plan.description += ", with a version for tiny rows";
      }
      return;
    }
    plan = {source, {}, {}};
    plan.description = "not vectorised: " + obstacle;
    cycles = scalar;
  }

private:
  std::unique_ptr<pattern_analysis> analyse(unsigned width, recovery on_failure) const {
    return std::make_unique<pattern_analysis>(body_, cpu_, lane_set{width, axis_, on_failure});
  }

  double estimate(const pattern_analysis& patterns) const {
    const std::uint64_t extent = space_.extent(axis_);
    const double idle_lanes = extent == 0 ? 1 : static_cast<double>(alignTo(extent, width_)) / extent;
    return vector_cycles(patterns, cpu_) * idle_lanes;
  }

  bool may_gain_by(unsigned width) const {
    // One vector then takes a whole row of the group, and its addresses are worked out once.
    const bool ends_row = space_.kind == traversal::rows && space_.extent(axis_) == 2 * width_;
    return ends_row || width <= streaming_width_ || !cpu_.loops(body_).empty() ||
           moves_narrow_elements(body_) || any_of(instructions(body_), has_vector_maths);
  }

  bool can_widen_to(unsigned width) const {
    const std::uint64_t extent = space_.extent(axis_);
    const unsigned registers = width / cpu_.lanes();
    return !is_sub_group_ && width <= widest_vector && registers <= most_registers_per_value &&
           (extent == 0 || extent >= width) && registers * code_size(body_) <= interleaving_budget &&
           stack_bytes_ * width <= most_stack_bytes && may_gain_by(width);
  }

  /// Wider vectors leave more to the general version, wherever a guard fails at the end of a row.
  bool gains_by_streaming(const pattern_analysis& patterns, double estimated) const {
    return (space_.items() == 0 || space_.items() >= fewest_streaming_items) && !plan.general->shortens() &&
           estimated * memory_bytes_per_cycle < static_cast<double>(bytes_in_order(patterns));
  }

  void choose_versions() {
    const bool shortens = !is_sub_group_ && any_of(instructions(body_), divides_for_address);
    plan.general = analyse(width_, shortens ? recovery::shorten : recovery::none);
    cycles = estimate(*plan.general);
    const std::uint64_t extent = space_.extent(axis_);
    if ((extent != 0 && extent < width_) || code_size(body_) > second_version_budget) return;

    // Where vectors are always whole, the general version needs no mask and may be good enough alone.
    const auto always_fills = [&](unsigned width) {
      return space_.granule(axis_) % width == 0 && !plan.general->shortens();
    };
    for (unsigned width = width_; width == width_ || can_widen_to(width); width *= 2) {
      std::unique_ptr<pattern_analysis> candidate = analyse(width, recovery::abandon);
      const double estimated = estimate(*candidate);
      const bool saves_mask = width == width_ && !always_fills(width);
      if (width == width_ && gains_by_streaming(*candidate, estimated))
        streaming_width_ = width_for_streaming(*candidate);
      const bool streams = width > width_ && width == streaming_width_;
      if (estimated > (saves_mask || streams ? cycles / worthwhile_version : cycles * worthwhile_version))
        continue;
      plan.fast = std::move(candidate);
      cycles = estimated;
    }
    if (plan.fast && !plan.fast->ever_restarts() && always_fills(plan.fast->lanes.width))
      plan.general.reset();
  }

  /// A divisor that is known only at the launch may be tiny, as a count of channels is. No launch waits
  /// for a specialised variant, so that can afford the code.
  bool may_have_tiny_rows() const {
    const auto has_unknown_divisor = [&](const Instruction& one) {
      return plan.general->restarts_at(&one) && !isa<Constant>(one.getOperand(1));
    };
    return space_.is_specialised() && plan.general && plan.general->shortens() &&
           code_size(body_) <= tiny_rows_budget && any_of(instructions(body_), has_unknown_divisor);
  }

  std::string reason_to_stay_scalar(double scalar) const {
    if (space_.extent(axis_) == 1) return "there is one work-item in a row";
    // A lane that spins would hold up the lane that it waits for.
    const auto calls_listener = [](const Instruction& one) { return kept_callee(one) && listens(one); };
    if (may_spin(cpu_.loops(body_)) || any_of(instructions(body_), calls_listener))
      return "a loop may wait on an atomic";
    if (stack_bytes_ * width_ > most_stack_bytes) return "its private arrays are too large";
    if (scalar > cycles) return "";
    return formatv(
        "scalar code should be faster, at {0:f1} cycles for each work-item against {1:f1} with vectors{2}",
        scalar, cycles, summarise(*plan.vectors(), cpu_));
  }

  Function& body_;
  const item_space& space_;
  const unsigned axis_;
  processor& cpu_;
  /// Whether the lanes must be those of one sub-group.
  bool is_sub_group_ = false;
  unsigned width_ = 0;
  unsigned streaming_width_ = 0;
  std::uint64_t stack_bytes_ = 0;

public:
  region_plan plan;
  double cycles = 0;
};

}  // namespace

std::vector<region_plan> plan_regions(ArrayRef<region> regions, item_space& space, processor& cpu) {
  std::vector<region_plan> best;
  double least = 0;
  for (unsigned axis = 0; axis < (space.lane_axis_is_free ? 3 : 1); ++axis) {
    const auto tells_apart = [&](const region& each) {
      return !argument(*each.body, parameter::x, axis)->use_empty();
    };
    if (axis != 0 && none_of(regions, tells_apart)) continue;
    std::vector<region_plan> plans;
    double cycles = 0;
    for (const region& each : regions) {
      planner chosen(each, space, axis, cpu);
      plans.push_back(std::move(chosen.plan));
      cycles += chosen.cycles;
    }
    if (axis != 0 && cycles > least * (space.lane_axis == 0 ? worthwhile_axis : 1)) continue;
    best = std::move(plans);
    least = cycles;
    space.lane_axis = axis;
  }
  if (space.kind == traversal::flat) space.tile_width = choose_tile_width(best.front(), space.lane_axis, cpu);
  for (region_plan& plan : best) choose_rows(plan, space, cpu);
  return best;
}

}  // namespace spoke::codegen::cpu
