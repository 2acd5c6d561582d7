#include <spoke/device.hpp>
#include <spoke/reduce.hpp>

#include "support/arithmetic.hpp"
#include "support/error.hpp"

#include <algorithm>

namespace spoke {
namespace {

/// What suits a kind of device.
struct tuning {
  std::size_t group_size;
  /// Groups for each compute unit: enough to occupy it, and the most worth having for load balance.
  std::size_t fewest_groups;
  std::size_t most_groups;
  /// Indices that a group needs for its own cost not to matter.
  std::size_t worthwhile_indices;
  /// Shorter rows are walked as one flat row.
  std::size_t shortest_row;
  /// A piece is the run of indices that one sub-group takes at a time.
  std::size_t longest_piece;
  /// Whether sub-groups take pieces in turn, instead of each taking a block of them.
  bool interleaved;
};

// One thread runs a whole work-group on the CPU, so a larger group would add nothing. The smallest size that
// every sub-group width divides is used, and each sub-group walks a long run of neighbouring indices.
constexpr tuning for_cpu{.group_size = max_sub_group_width,
                         .fewest_groups = 1,
                         .most_groups = 8,
                         .worthwhile_indices = 16384,
                         .shortest_row = 8,
                         .longest_piece = std::size_t{1} << 30,
                         .interleaved = false};

// A GPU can start 256 work-items however many registers each uses. A piece gives each work-item 16 indices,
// and the sub-groups take pieces in turn, so that those which run together read neighbouring memory.
constexpr tuning for_gpu{.group_size = 256,
                         .fewest_groups = 4,
                         .most_groups = 32,
                         .worthwhile_indices = 4096,
                         .shortest_row = 96,
                         .longest_piece = 16 * max_sub_group_width,
                         .interleaved = true};

/// Beyond this, combining the groups' accumulators costs more than balancing their load gains.
constexpr std::size_t large_accumulator_bytes = 128;

}  // namespace

reduction_plan plan_reduction(const device& target, const launch_shape& space,
                              std::size_t accumulator_bytes) {
  const tuning& tuned = device_info::device_type(target) == sycl::info::device_type::gpu ? for_gpu : for_cpu;
  const std::size_t units = device_info::max_compute_units(target);
  const std::size_t group_size = std::min(tuned.group_size, device_info::max_work_group_size(target));
  const std::size_t indices = saturating_product(space.global);
  // The launch's own check sees only the plan's shape.
  if (indices > PTRDIFF_MAX) {
    fail(sycl::errc::nd_range, "Cannot reduce over the range ", spell_axes(space.global, space.dimensions),
         ": it has more than 2^63 indices. Was a negative number converted to size_t?");
  }

  const std::size_t fewest =
      std::clamp<std::size_t>(divide_up(indices, group_size), 1, units * tuned.fewest_groups);
  const std::size_t most = accumulator_bytes > large_accumulator_bytes ? fewest : units * tuned.most_groups;
  // A whole number of groups for each unit keeps the units equally busy.
  const std::size_t groups = std::clamp(indices / tuned.worthwhile_indices / units * units, fewest, most);

  reduction_plan plan{};
  plan.shape.global[0] = groups * group_size;
  plan.shape.local[0] = group_size;
  if (indices == 0) return plan;

  index_walk& walk = plan.walk;
  std::ranges::copy(space.global, walk.extent);
  walk.interleaved = tuned.interleaved;
  walk.flat = space.global[0] < tuned.shortest_row;
  walk.row_length = walk.flat ? indices : space.global[0];
  const std::size_t rows = indices / walk.row_length;
  // With few rows, several pieces for each sub-group even out what does not divide.
  const std::size_t wanted =
      groups * divide_up(group_size, max_sub_group_width) * (tuned.interleaved ? 1 : 8);
  const std::size_t blocks = divide_up(walk.row_length, divide_up(wanted, rows) * max_sub_group_width);
  walk.piece_length = std::min(blocks * max_sub_group_width, tuned.longest_piece);
  walk.pieces_per_row = divide_up(walk.row_length, walk.piece_length);
  walk.pieces = rows * walk.pieces_per_row;
  return plan;
}

}  // namespace spoke
