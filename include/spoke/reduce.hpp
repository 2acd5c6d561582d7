// The parts of a reduction over a whole launch, in one nd_range kernel:
//
//   1. Work-items accumulate privately, over many indices each if they follow an `index_walk`.
//   2. Each work-group writes its partial result to the workspace: `publish_partial`.
//   3. The group that finishes last (`is_last_group`) combines them: `combine_partials`.
//
// The order of operations depends only on the launch's shape, so results are reproducible on a device.
#pragma once

#include <spoke/api.hpp>
#include <spoke/atomics.hpp>
#include <spoke/collectives.hpp>
#include <spoke/kernel.hpp>
#include <spoke/position.hpp>

#include <cstddef>
#include <cstdint>

namespace spoke {

class device;

/// Deals an index space out to the sub-groups of a one-dimensional launch. Rows (along axis 0) are cut into
/// pieces, and a sub-group walks a piece with its lanes side by side. Accesses are then contiguous and
/// unmasked but for a piece's end, and positions cost a division for each piece, not for each index.
struct index_walk {
  /// By axis.
  std::size_t extent[3];
  std::size_t row_length;
  std::size_t piece_length;
  std::size_t pieces_per_row;
  std::size_t pieces;
  /// Rows are too short to fill a sub-group, so the whole space is taken as one row.
  bool flat;
  /// Neighbouring pieces go to neighbouring sub-groups, as suits a GPU, rather than to the same one.
  bool interleaved;

  /// Calls `visit(x, y, z)` for the caller's share of a space with `Axes` axes.
  template <int Axes, typename Visit>
  void for_each(const Visit& visit) const {
    const std::size_t per_group = __spoke_local_size(0) / __spoke_sub_group_width();
    const std::size_t walkers = __spoke_group_count(0) * per_group;
    const std::size_t walker = __spoke_group_id(0) * per_group + __spoke_sub_group_id();
    const std::size_t first = interleaved ? walker : walker * pieces / walkers;
    const std::size_t last = interleaved ? pieces : (walker + 1) * pieces / walkers;
    for (std::size_t piece = first; piece < last; piece += interleaved ? walkers : 1)
      walk<Axes>(piece, visit);
  }

private:
  template <int Axes, typename Visit>
  void walk(std::size_t piece, const Visit& visit) const {
    const std::size_t width = __spoke_sub_group_width();
    const std::size_t lane = __spoke_sub_group_lane();
    const std::size_t row = Axes == 1 ? 0 : piece / pieces_per_row;
    const std::size_t begin = (piece - row * pieces_per_row) * piece_length;
    const std::size_t end = at_most(begin + piece_length, row_length);
    if (Axes > 1 && flat) {
#pragma nounroll
      for (std::size_t i = begin + lane; i < end; i += width) {
        const std::size_t outer = i / extent[0];
        visit(i % extent[0], Axes == 3 ? outer % extent[1] : outer, Axes == 3 ? outer / extent[1] : 0);
      }
      return;
    }
    const std::size_t y = Axes == 3 ? row % extent[1] : row;
    const std::size_t z = Axes == 3 ? row / extent[1] : 0;
    // Counting whole blocks shows the compiler that the lanes' indices differ only in their low bits, and
    // gives it the trip count, with which it unrolls a small body to keep several loads in flight.
    const std::size_t tail = end / width;
    for (std::size_t block = begin / width; block < tail; ++block) visit(block * width + lane, y, z);
    if (tail * width + lane < end) visit(tail * width + lane, y, z);
  }
};

struct reduction_plan {
  /// Never empty, so that the result of a reduction over nothing is stored too. It has no workspace yet.
  launch_shape shape;
  index_walk walk;
};

/// How to reduce over `space.global` on a device, when each work-item accumulates `accumulator_bytes`.
SPOKE_API reduction_plan plan_reduction(const device&, const launch_shape& space,
                                        std::size_t accumulator_bytes);

/// Hands out the workspace after its zeroed start. The host and the kernel make the same requests.
class workspace_layout {
public:
  /// Returns the offset of room for `count` values.
  template <typename T>
  std::size_t reserve(std::size_t count) noexcept {
    const std::size_t offset = (bytes_ + alignof(T) - 1) / alignof(T) * alignof(T);
    bytes_ = offset + count * sizeof(T);
    return offset;
  }

  template <typename T>
  T* take(std::size_t count) noexcept {
    return reinterpret_cast<T*>(static_cast<char*>(__spoke_workspace()) + reserve<T>(count));
  }

  std::size_t bytes() const noexcept { return bytes_; }

private:
  std::size_t bytes_ = workspace_zeroed_bytes;
};

/// `partials` has a place for each work-group.
template <typename T, typename Op>
void publish_partial(T* partials, const T& x, const Op& op) {
  const T partial = work_group_collectives::reduce(x, op);
  if (local_rank() == 0) partials[group_rank()] = partial;
}

/// True in one work-group, which then sees what the first work-item of every group wrote before the call.
/// Every work-item of the launch calls it once.
inline bool is_last_group() noexcept {
  std::uint32_t is_last = 0;
  if (local_rank() == 0) {
    auto* finished = static_cast<std::uint32_t*>(__spoke_workspace());
    is_last = atomic_apply<atomic_op::add>(finished, 1U, order::acq_rel, scope::device) == group_count() - 1;
    if (is_last) atomic_apply<atomic_op::store>(finished, 0U, order::relaxed, scope::device);
  }
  return work_group_collectives::broadcast(is_last, 0) != 0;
}

/// The last group calls this together.
template <typename T, typename Op>
T combine_partials(const T* partials, const T& identity, const Op& op) {
  T sum = identity;
  const std::size_t rounds = group_count() / local_count();
  for (std::size_t round = 0; round < rounds; ++round)
    sum = op(sum, partials[round * local_count() + local_rank()]);
  const std::size_t tail = rounds * local_count() + local_rank();
  if (tail < group_count()) sum = op(sum, partials[tail]);
  return work_group_collectives::reduce(sum, op);
}

}  // namespace spoke
