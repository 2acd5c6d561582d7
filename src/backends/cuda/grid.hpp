// How a launch's work-items are laid out in CUDA's blocks. It calls no driver.
#pragma once

#include <spoke/kernel.hpp>

#include "backends/gpu/grid.hpp"
#include "format/job.hpp"

#include <cstdint>
#include <optional>

namespace spoke::backend::cuda {

/// A group is a block of threads. There may be more than one launch can take.
struct grid : backend::grid {
  /// Shared memory for a block, and the distance between its work-groups' parts if it runs several.
  std::uint32_t local_bytes;
  std::uint32_t local_stride;
};

struct gpu_capacity {
  std::uint32_t multiprocessors;
  // Of each multiprocessor.
  std::uint32_t threads;
  std::uint32_t local_bytes;
  /// False if a launch is coarsened even when that leaves it idle.
  bool must_be_filled = true;
};

/// With a thread for each work-item.
grid plan_grid(kernel_kind kind, const format::kernel_facts& facts, const format::launch_parameters& launch,
               const gpu_capacity& capacity);

/// The same launch for the kernel's coarse entry, if it has one and that would still fill the GPU.
std::optional<grid> coarsen_grid(kernel_kind kind, const grid& plain, const format::kernel_facts& facts,
                                 const gpu_capacity& capacity);

}  // namespace spoke::backend::cuda
