#include "backends/cuda/grid.hpp"

#include "runtime/arithmetic.hpp"

#include <algorithm>
#include <bit>

namespace spoke::backend::cuda {
namespace {

/// Upstream Kokkos reads up to 16 values past the end of its local memory, and drops them. Intel's GPUs let
/// that pass, and NVIDIA's fault.
constexpr std::uint32_t spare_local_bytes = 512;

/// Wide enough for whole cache lines, and leaving room for the rows that share them.
constexpr std::uint32_t usual_block_width = 64;
constexpr std::uint32_t deepest_block = 64;
constexpr std::uint32_t smallest_block = 64;
constexpr std::uint32_t fewest_blocks_per_multiprocessor = 2;

/// Smaller blocks spread a small range over more multiprocessors.
std::uint32_t block_threads_for(const std::uint64_t (&size)[3], const gpu_capacity& capacity) {
  if (!capacity.must_be_filled) return format::ptx_block_threads;
  const std::uint64_t share = size[0] * size[1] * size[2] /
                              (std::uint64_t{capacity.multiprocessors} * fewest_blocks_per_multiprocessor);
  return std::bit_floor(std::clamp<std::uint64_t>(share, smallest_block, format::ptx_block_threads));
}

std::array<std::uint32_t, 3> block_for_range(std::uint32_t threads, std::uint32_t axes,
                                             const std::uint64_t (&size)[3]) {
  if (axes == 1) return {threads, 1, 1};
  const auto covering = [&](unsigned axis, std::uint32_t most) {
    return std::bit_ceil(static_cast<std::uint32_t>(std::min<std::uint64_t>(size[axis], most)));
  };
  const std::uint32_t width = covering(0, usual_block_width);
  const std::uint32_t height = covering(1, threads / width);
  const std::uint32_t depth =
      axes == 2 ? 1 : covering(2, std::min(threads / (width * height), deepest_block));
  // What the slower axes leave unused goes back to the fastest.
  return {covering(0, threads / (height * depth)), height, depth};
}

}  // namespace

grid plan_grid(kernel_kind kind, const format::kernel_facts& facts, const format::launch_parameters& launch,
               const gpu_capacity& capacity) {
  grid plan{};
  plan.local_bytes = facts.static_local_bytes + launch.dynamic_local_bytes;
  if (plan.local_bytes != 0)
    plan.local_bytes = std::min(plan.local_bytes + spare_local_bytes, capacity.local_bytes);
  if (kind == kernel_kind::nd_range) {
    std::ranges::copy(launch.local_size, plan.block.begin());
    std::ranges::copy(launch.group_count, plan.blocks.begin());
    return plan;
  }
  plan.block =
      block_for_range(kind == kernel_kind::single_task ? 1 : block_threads_for(launch.global_size, capacity),
                      facts.shape.block_axes, launch.global_size);
  for (unsigned axis = 0; axis < 3; ++axis)
    plan.blocks[axis] = divide_up(launch.global_size[axis], plan.block[axis]);
  return plan;
}

std::optional<grid> coarsen_grid(kernel_kind kind, const grid& plain, const format::kernel_facts& facts,
                                 const gpu_capacity& capacity) {
  const std::uint32_t factor = facts.shape.coarsening;
  if (factor == 1 || plain.blocks[facts.shape.coarse_axis] < factor) return std::nullopt;
  if (kind == kernel_kind::range && facts.shape.block_axes == 1 &&
      plain.block[0] != format::ptx_block_threads)
    return std::nullopt;
  grid coarse = plain;
  coarse.blocks[facts.shape.coarse_axis] = divide_up(plain.blocks[facts.shape.coarse_axis], factor);
  coarse.local_stride = round_up(plain.local_bytes, local_memory_alignment);
  coarse.local_bytes = coarse.local_stride * factor;

  // Threads that loop keep a multiprocessor busy sooner.
  const std::uint64_t block_threads = std::uint64_t{coarse.block[0]} * coarse.block[1] * coarse.block[2];
  const std::uint64_t threads = block_threads * coarse.blocks[0] * coarse.blocks[1] * coarse.blocks[2];
  const std::uint64_t enough =
      std::uint64_t{capacity.multiprocessors} * capacity.threads / (facts.has_loops ? 4 : 1);
  const bool local_memory_fits =
      coarse.local_bytes * divide_up(capacity.threads / 2, block_threads) <= capacity.local_bytes;
  return (threads >= enough || !capacity.must_be_filled) && local_memory_fits ? std::optional(coarse)
                                                                              : std::nullopt;
}

}  // namespace spoke::backend::cuda
