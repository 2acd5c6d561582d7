// How a launch's work-items are laid out in a driver's work-groups. It calls no driver.
#pragma once

#include <spoke/device.hpp>

#include "format/job.hpp"

namespace spoke::backend::spirv {

struct grid {
  /// Work-items in a group, and groups, by axis.
  axis_sizes group;
  axis_sizes groups;
};

struct grid_limits {
  std::size_t max_group_size;
  axis_sizes max_axis_sizes;
  std::size_t compute_units;
  bool is_cpu;
};

grid plan_grid(kernel_kind kind, const format::spirv_shape& shape, const format::launch_parameters& launch,
               const grid_limits& limits);

}  // namespace spoke::backend::spirv
