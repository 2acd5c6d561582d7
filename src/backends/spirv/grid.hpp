// The work-groups that suit an OpenCL or Level Zero device.
#pragma once

#include "backends/gpu/grid.hpp"
#include "format/job.hpp"

namespace spoke::backend::spirv {

struct grid_limits {
  std::size_t max_group_size;
  axis_sizes max_axis_sizes;
  std::size_t compute_units;
  bool is_cpu;
};

grid plan_grid(kernel_kind kind, const format::spirv_facts& layout, const format::launch_parameters& launch,
               const grid_limits& limits);

}  // namespace spoke::backend::spirv
