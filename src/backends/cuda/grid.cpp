#include "backends/cuda/grid.hpp"

#include "runtime/arithmetic.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>

namespace spoke::backend::cuda {
namespace {

unsigned tune(const char* name, unsigned usual) { return getenv(name) ? atoi(getenv(name)) : usual; }

/// Wide enough for whole cache lines, and leaving room for the rows that share them.
const std::uint32_t usual_block_width = tune("T_WIDTH", 64);
const std::uint32_t fill_percent = tune("T_FILL", 100);
const std::uint32_t loop_fill_percent = tune("T_LOOPFILL", 25);
constexpr std::uint32_t deepest_block = 64;

std::array<std::uint32_t, 3> block_for_range(const format::ptx_shape& shape, const std::uint64_t (&size)[3]) {
  if (shape.block_axes == 1) return {shape.block_threads, 1, 1};
  const auto covering = [&](unsigned axis, std::uint32_t most) {
    return std::bit_ceil(static_cast<std::uint32_t>(std::min<std::uint64_t>(size[axis], most)));
  };
  const std::uint32_t width = covering(0, usual_block_width);
  const std::uint32_t height = covering(1, shape.block_threads / width);
  const std::uint32_t depth =
      shape.block_axes == 2 ? 1
                            : covering(2, std::min(shape.block_threads / (width * height), deepest_block));
  // What the slower axes leave unused goes back to the fastest.
  return {covering(0, shape.block_threads / (height * depth)), height, depth};
}

}  // namespace

grid plan_grid(kernel_kind kind, const format::kernel_facts& facts, const format::launch_parameters& launch,
               std::uint64_t resident_threads) {
  const format::ptx_shape& shape = facts.shape;
  grid plan{};
  if (kind == kernel_kind::nd_range) {
    std::ranges::copy(launch.local_size, plan.block.begin());
    std::ranges::copy(launch.group_count, plan.blocks.begin());
  } else {
    plan.block = block_for_range(shape, launch.global_size);
    for (unsigned axis = 0; axis < 3; ++axis)
      plan.blocks[axis] = divide_up(launch.global_size[axis], plan.block[axis]);
  }

  // Fewer threads must still fill the GPU. Those that loop keep it busy sooner.
  const std::uint64_t items = launch.global_size[0] * launch.global_size[1] * launch.global_size[2];
  const std::uint64_t enough_threads =
      resident_threads * (facts.has_loops ? loop_fill_percent : fill_percent) / 100;
  std::uint64_t& coarse_blocks = plan.blocks[shape.coarse_axis];
  if (items / shape.coarsening >= enough_threads && coarse_blocks >= shape.coarsening) {
    plan.items_per_thread = shape.coarsening;
    coarse_blocks = divide_up(coarse_blocks, shape.coarsening);
  }
  return plan;
}

}  // namespace spoke::backend::cuda
