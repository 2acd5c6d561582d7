#include "runtime/graphs/fusion.hpp"

#include "backends/interface/closure.hpp"
#include "format/item_reach.hpp"
#include "runtime/kernels/fused_kernel.hpp"
#include "support/environment.hpp"
#include "support/error.hpp"
#include "support/installation.hpp"

#include <algorithm>
#include <map>

namespace spoke {
namespace {

// A fused kernel's compilation grows with its parts, and so do the streams that a cache must keep apart.
constexpr std::size_t most_parts = 16;
constexpr std::size_t most_closure_bytes = 2048;
/// Up to this, launching costs about as much as running, so kernels that share no data gain too.
constexpr std::size_t most_items_of_small_launch = 1 << 14;

std::string_view policy() {
  static const std::string_view chosen =
      environment::choice("SPOKE_FUSE", {"adaptive", "eager", "off"}, "adaptive");
  return chosen;
}

/// One launch, with what it touches.
struct candidate {
  const command& work;
  const kernel_command& launch;
  const loaded_variant& code;
  std::vector<format::item_reach> reaches = {};

  format::launch_arguments arguments() const {
    return {work.payload, launch.shape.global, launch.shape.local, code.facts.sub_group_width};
  }
  bool writes(std::size_t access) const { return access < code.facts.accesses.writes; }
};

/// Empty if nothing about the kernel itself is in the way.
std::string obstacle_in(const candidate& one) {
  if (!one.code.facts.accesses.obstacle.empty()) return one.code.facts.accesses.obstacle;
  if (!one.launch.source->description().needs.constants.empty()) return "has specialization constants";
  return has_codegen() ? "" : "needs spoke-codegen";
}

/// Empty if `next` can join the group.
std::string obstacle_between(std::span<const candidate> group, const candidate& next) {
  const candidate& first = group.front();
  const launch_shape& shape = next.launch.shape;
  if (!std::ranges::equal(first.launch.shape.global, shape.global) ||
      !std::ranges::equal(first.launch.shape.local, shape.local) ||
      first.launch.source->description().kind != next.launch.source->description().kind)
    return "has another range";
  if (first.code.promises.arithmetic != next.code.promises.arithmetic)
    return "was compiled ahead of time for another processor";

  std::size_t closure_bytes = next.work.payload.size();
  bool shares_data = false;
  for (const candidate& earlier : group) {
    closure_bytes += earlier.work.payload.size();
    for (std::size_t a = 0; a < earlier.reaches.size(); ++a) {
      for (std::size_t b = 0; b < next.reaches.size(); ++b) {
        if (!format::may_overlap(earlier.reaches[a], next.reaches[b])) continue;
        shares_data = true;
        if ((earlier.writes(a) || next.writes(b)) &&
            !format::only_within_items(earlier.reaches[a], next.reaches[b], next.arguments()))
          return concat("may share data with other work-items of '", earlier.launch.source->name(), "'");
      }
    }
  }
  if (group.size() == most_parts || closure_bytes > most_closure_bytes)
    return "would make the fused kernel too large";
  const bool is_small = shape.global[0] * shape.global[1] * shape.global[2] <= most_items_of_small_launch;
  return shares_data || is_small ? "" : "shares no data with those before it";
}

fused_kernel& fuse(std::span<const candidate> group, device& target) {
  std::vector<fused_kernel::part> parts;
  // A pointer that several parts have is loaded once, so that the compiler sees their data to be the same.
  std::map<std::uint64_t, std::uint32_t> numbers;
  for (const candidate& one : group) {
    fused_kernel::part& added = parts.emplace_back(one.launch.source);
    for (const format::closure_field& field : one.code.facts.accesses.pointers) {
      const auto number =
          numbers.try_emplace(read_field(one.work.payload, field), numbers.size()).first->second;
      added.pointers.emplace_back(field.offset, number);
    }
  }
  return fused_kernel::of(parts, group.front().code.promises, target);
}

}  // namespace

void fusion::find_groups() {
  std::vector<candidate> open;
  std::vector<std::uint32_t> positions;
  std::string report;
  const auto close = [&] {
    if (open.size() > 1) {
      awaited_.push_back({positions, &fuse(open, target_)});
      report += concat("\n  fuses '", awaited_.back().fused->source().name(), "'");
    }
    open.clear();
    positions.clear();
  };
  for (std::uint32_t position = 0; position < steps_.size(); ++position) {
    const step& part = steps_[position];
    if (!part.work || part.as<std::monostate>()) continue;
    const auto* const launch = part.as<kernel_command>();
    if (!launch || !launch->code) {
      close();
      continue;
    }
    const command& work = part.work->get();
    candidate next{work, *launch, launch->source->on(target_).base(launch->shape, work.constants)};
    const std::string own_obstacle = obstacle_in(next);
    std::string obstacle = own_obstacle;
    if (obstacle.empty())
      next.reaches = format::item_reaches(next.code.facts.accesses.addresses, next.arguments());
    if (obstacle.empty() && !open.empty()) obstacle = obstacle_between(open, next);
    if (!obstacle.empty()) {
      close();
      report += concat("\n  '", launch->source->name(),
                       own_obstacle.empty() ? "' starts afresh: it " : "' stays apart: it ", obstacle);
    }
    if (!own_obstacle.empty()) continue;
    open.push_back(std::move(next));
    positions.push_back(position);
  }
  close();
  if (reports_wanted() && !report.empty()) warn(concat("a graph on ", target_.selector(), ':', report));
}

void fusion::adopt(const group& parts) {
  const std::uint32_t first = parts.positions.front();
  std::vector<std::span<const std::byte>> closures;
  closures.reserve(parts.positions.size());
  for (const std::uint32_t position : parts.positions)
    closures.push_back(steps_[position].work->get().payload);
  const std::vector<std::byte> closure = parts.fused->closure_of(closures);
  command whole;
  whole.action = kernel_command{&parts.fused->source(), steps_[first].as<kernel_command>()->shape};
  whole.payload = closure;

  step fused{keep(whole, target_)};
  for (std::uint32_t position = first; position <= parts.positions.back(); ++position) {
    for (const std::uint32_t earlier : std::exchange(steps_[position], {nullptr, {first}}).after) {
      if (earlier < first) fused.after.push_back(earlier);
    }
  }
  sort_without_repeats(fused.after);
  steps_[first] = std::move(fused);
}

bool fusion::advance() {
  const bool is_eager = policy() == "eager";
  // A graph that runs once, or that is updated for each run, would not repay the search.
  if (calls_ == (is_eager ? 0 : 1) && policy() != "off") find_groups();
  if (calls_ < 2) ++calls_;
  const auto is_settled = [&](const group& parts) {
    if (!parts.fused->has_code(/*waits=*/is_eager)) return false;
    adopt(parts);
    return true;
  };
  return std::erase_if(awaited_, is_settled) != 0;
}

}  // namespace spoke
