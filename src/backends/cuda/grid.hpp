// How a launch's work-items are laid out in CUDA's blocks. It calls no driver.
#pragma once

#include <spoke/kernel.hpp>

#include "format/job.hpp"

#include <array>
#include <cstdint>

namespace spoke::backend::cuda {

struct grid {
  /// Threads in a block, and blocks, by axis. The blocks may be more than one launch can take.
  std::array<std::uint32_t, 3> block;
  std::array<std::uint64_t, 3> blocks;
  std::uint32_t items_per_thread = 1;
};

/// `resident_threads` is how many threads the whole GPU can hold at once.
grid plan_grid(kernel_kind kind, const format::kernel_facts& facts, const format::launch_parameters& launch,
               std::uint64_t resident_threads);

}  // namespace spoke::backend::cuda
