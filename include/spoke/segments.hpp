// The collectives of <spoke/collectives.hpp> for some of a sub-group's lanes, which alone make the call.
#pragma once

#include <spoke/collectives.hpp>

namespace spoke {

/// __spoke_segment_shuffle for a value of any size.
template <typename T>
T shuffle_in_segment(T x, unsigned from_lane, lane_bits members) noexcept {
  std::uint32_t words[(sizeof(T) + 3) / 4] = {};
  __builtin_memcpy(words, __builtin_addressof(x), sizeof(T));
#pragma unroll
  for (std::uint32_t& bits : words) bits = __spoke_segment_shuffle(bits, from_lane, members);
  __builtin_memcpy(static_cast<void*>(__builtin_addressof(x)), words, sizeof(T));
  return x;
}

/// With `Adjacent`, no lane lies between two members.
template <bool Adjacent>
struct segment_collectives {
  /// A bit for each lane.
  lane_bits members;

  unsigned rank() const noexcept {
    return __builtin_popcountg(members & ((lane_bits{1} << __spoke_sub_group_lane()) - 1));
  }
  unsigned size() const noexcept { return __builtin_popcountg(members); }
  void barrier() const noexcept { __spoke_segment_barrier(members); }

  /// A rank that no member has gives the caller's own value.
  template <typename T>
  T broadcast(T x, unsigned from_rank) const noexcept {
    return shuffle_in_segment(x, from_rank < size() ? lane_of(from_rank) : __spoke_sub_group_lane(), members);
  }

  /// The members that vote yes.
  lane_bits ballot(bool vote) const noexcept {
    return reduce(lane_bits{vote} << __spoke_sub_group_lane(),
                  [](lane_bits a, lane_bits b) { return a | b; });
  }
  bool any(bool vote) const noexcept { return ballot(vote) != 0; }

  template <typename T, typename Op>
  T reduce(const T& x, const Op& op) const {
    return reduce(x, op, size());
  }
  template <typename T, typename Op>
  T reduce(const T& x, const Op& op, unsigned count) const {
    return broadcast(inclusive_scan(x, op), count - 1);
  }

  template <typename T, typename Op>
  scan_result<T> scan(const T& x, const Op& op) const {
    const T inclusive = inclusive_scan(x, op);
    return {inclusive, broadcast(inclusive, rank() - 1), broadcast(inclusive, size() - 1)};
  }

private:
  unsigned lane_of(unsigned wanted) const noexcept {
    if constexpr (Adjacent) return __builtin_ctzg(members) + wanted;
    // The last lane that has no more than `wanted` members before it.
    unsigned lane = 0;
#pragma unroll
    for (unsigned step = max_sub_group_width / 2; step != 0; step /= 2) {
      if (static_cast<unsigned>(__builtin_popcountg(members & ((lane_bits{1} << (lane + step)) - 1))) <=
          wanted)
        lane += step;
    }
    return lane;
  }

  template <typename T, typename Op>
  T inclusive_scan(T x, const Op& op) const {
#pragma unroll
    for (unsigned distance = 1; distance < max_sub_group_width; distance *= 2) {
      if (distance >= __spoke_sub_group_width()) continue;
      const T earlier = broadcast(x, rank() - distance);
      if (rank() >= distance) x = op(earlier, x);
    }
    return x;
  }
};

}  // namespace spoke
