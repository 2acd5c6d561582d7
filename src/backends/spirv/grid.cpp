#include "backends/spirv/grid.hpp"

#include <algorithm>
#include <bit>

namespace spoke::backend::spirv {
namespace {

constexpr std::size_t gpu_group_size = 256;
// On a CPU a group is one thread's loop: at least a vector long, and short enough to balance the threads.
constexpr std::size_t smallest_cpu_group = 16;
constexpr std::size_t cpu_groups_per_unit = 8;

/// A power of two, so that the drivers that compile a kernel again for each shape of group meet few shapes.
std::size_t items_per_group(const format::launch_parameters& launch, const grid_limits& limits) {
  const std::size_t items = launch.global_size[0] * launch.global_size[1] * launch.global_size[2];
  const std::size_t wanted =
      limits.is_cpu ? std::max(items / (limits.compute_units * cpu_groups_per_unit), smallest_cpu_group)
                    : gpu_group_size;
  return std::bit_floor(std::min(wanted, limits.max_group_size));
}

}  // namespace

grid plan_grid(kernel_kind kind, const format::spirv_facts& layout, const format::launch_parameters& launch,
               const grid_limits& limits) {
  if (kind != kernel_kind::nd_range) {
    const std::size_t items = items_per_group(launch, limits);
    group_wish wish{items, layout.axes, limits.max_axis_sizes, items};
    for (std::size_t& longest : wish.longest) longest = std::bit_floor(longest);
    return cover_range(launch, group_for_range(launch, wish));
  }
  grid planned = grid_of_nd_range(launch);
  if (layout.flat_groups) planned.group = {planned.group_items(), 1, 1};
  return planned;
}

}  // namespace spoke::backend::spirv
