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

grid plan_range(const format::spirv_shape& shape, const format::launch_parameters& launch,
                const grid_limits& limits) {
  grid planned{};
  std::size_t room = items_per_group(launch, limits);
  for (unsigned axis = 0; axis < 3; ++axis) {
    const std::size_t extent = launch.global_size[axis];
    const std::size_t longest = axis < shape.axes ? std::bit_floor(limits.max_axis_sizes[axis]) : 1;
    planned.group[axis] = std::min({std::bit_ceil(extent), room, longest});
    planned.groups[axis] = (extent - 1) / planned.group[axis] + 1;
    room /= planned.group[axis];
  }
  return planned;
}

}  // namespace

grid plan_grid(kernel_kind kind, const format::spirv_shape& shape, const format::launch_parameters& launch,
               const grid_limits& limits) {
  if (kind != kernel_kind::nd_range) return plan_range(shape, launch, limits);
  grid planned{};
  std::ranges::copy(launch.local_size, planned.group.begin());
  std::ranges::copy(launch.group_count, planned.groups.begin());
  if (shape.flat_groups) planned.group = {planned.group[0] * planned.group[1] * planned.group[2], 1, 1};
  return planned;
}

}  // namespace spoke::backend::spirv
