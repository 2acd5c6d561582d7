#include "backends/cuda/grid.hpp"

#include "support/arithmetic.hpp"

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
/// Of each multiprocessor. Warps that work through a tile seldom wait, so one for each scheduler will do.
constexpr std::uint32_t fewest_tiled_warps = 4;

/// Smaller blocks spread a small range over more multiprocessors.
std::uint32_t block_threads_for(const std::uint64_t (&size)[3], const format::kernel_facts& facts,
                                const gpu_capacity& capacity) {
  if (!capacity.must_be_filled) return format::ptx_block_threads;
  const std::uint64_t items = size[0] * size[1] * size[2];
  // Starting more blocks would take longer than the work.
  if (!facts.has_loops && items <= format::ptx_block_threads) return format::ptx_block_threads;
  const std::uint64_t share =
      items / (std::uint64_t{capacity.multiprocessors} * fewest_blocks_per_multiprocessor);
  return std::bit_floor(std::clamp<std::uint64_t>(share, smallest_block, format::ptx_block_threads));
}

backend::grid blocks_for(kernel_kind kind, const format::kernel_facts& facts,
                         const format::launch_parameters& launch, const gpu_capacity& capacity) {
  if (kind == kernel_kind::nd_range) return grid_of_nd_range(launch);
  const std::size_t threads =
      kind == kernel_kind::single_task ? 1 : block_threads_for(launch.global_size, facts, capacity);
  const unsigned axes = facts.ptx.block_axes;
  if (axes == 1) return cover_range(launch, {threads, 1, 1});
  return cover_range(
      launch, group_for_range(launch, {threads, axes, {threads, threads, deepest_block}, usual_block_width}));
}

}  // namespace

grid plan_grid(kernel_kind kind, const format::kernel_facts& facts, const format::launch_parameters& launch,
               const gpu_capacity& capacity) {
  grid plan{blocks_for(kind, facts, launch, capacity), 0, 0};
  if (const std::uint32_t parts = facts.ptx.group_parts; parts > 1) {
    plan.group = {plan.group_items() / parts, 1, 1};
    plan.groups[0] *= parts;
  }
  plan.local_bytes = facts.static_local_bytes + launch.dynamic_local_bytes;
  if (plan.local_bytes != 0)
    plan.local_bytes = std::min(plan.local_bytes + spare_local_bytes, capacity.local_bytes);
  return plan;
}

std::optional<grid> coarsen_grid(kernel_kind kind, const grid& plain, const format::kernel_facts& facts,
                                 const gpu_capacity& capacity) {
  const std::uint32_t factor = facts.ptx.coarsening;
  if (facts.ptx.rectangle_width > 1) {
    grid coarse = plain;
    coarse.groups[0] /= facts.ptx.rectangle_width;
    coarse.groups[1] /= factor;
    coarse.local_bytes = facts.ptx.rectangle_local_bytes;
    return coarse;
  }
  if (facts.ptx.coarsens_within_group) {
    grid coarse = plain;
    coarse.group[facts.ptx.coarse_axis] /= factor;
    const std::uint64_t warps =
        coarse.group_items() / 32 * plain.groups[0] * plain.groups[1] * plain.groups[2];
    return warps >= std::uint64_t{capacity.multiprocessors} * fewest_tiled_warps || !capacity.must_be_filled
               ? std::optional(coarse)
               : std::nullopt;
  }
  if (factor == 1 || plain.groups[facts.ptx.coarse_axis] < factor) return std::nullopt;
  if (kind == kernel_kind::range && facts.ptx.block_axes == 1 && plain.group[0] != format::ptx_block_threads)
    return std::nullopt;
  grid coarse = plain;
  coarse.groups[facts.ptx.coarse_axis] = divide_up(plain.groups[facts.ptx.coarse_axis], factor);
  coarse.local_stride = round_up(plain.local_bytes, local_memory_alignment);
  coarse.local_bytes = coarse.local_stride * factor;

  // Threads that loop keep a multiprocessor busy sooner.
  const std::uint64_t block_threads = coarse.group_items();
  const std::uint64_t threads = block_threads * coarse.groups[0] * coarse.groups[1] * coarse.groups[2];
  const std::uint64_t enough =
      std::uint64_t{capacity.multiprocessors} * capacity.threads / (facts.has_loops ? 4 : 1);
  const bool local_memory_fits =
      coarse.local_bytes * divide_up(capacity.threads / 2, block_threads) <= capacity.local_bytes;
  return (threads >= enough || !capacity.must_be_filled) && local_memory_fits ? std::optional(coarse)
                                                                              : std::nullopt;
}

}  // namespace spoke::backend::cuda
