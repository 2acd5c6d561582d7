// Linear positions within an nd_range launch. Axis 0 varies fastest.
#pragma once

#include <spoke/builtins.hpp>

#include <cstddef>
#include <type_traits>

namespace spoke {

inline constexpr unsigned max_sub_group_width = 32;

/// A lane_mask as kernels compute with it. On the CPU, each bit too many takes room in every lane.
using lane_bits = std::conditional_t<max_sub_group_width <= 32, std::uint32_t, lane_mask>;

inline lane_bits ballot(bool vote) noexcept { return static_cast<lane_bits>(__spoke_ballot64(vote)); }

template <typename T>
constexpr T at_most(T value, T limit) noexcept {
  return value < limit ? value : limit;
}

inline unsigned local_count() noexcept {
  return static_cast<unsigned>(__spoke_local_size(0) * __spoke_local_size(1) * __spoke_local_size(2));
}

inline std::size_t local_rank() noexcept {
  return (__spoke_local_id(2) * __spoke_local_size(1) + __spoke_local_id(1)) * __spoke_local_size(0) +
         __spoke_local_id(0);
}

inline std::size_t group_count() noexcept {
  return __spoke_group_count(0) * __spoke_group_count(1) * __spoke_group_count(2);
}

inline std::size_t group_rank() noexcept {
  return (__spoke_group_id(2) * __spoke_group_count(1) + __spoke_group_id(1)) * __spoke_group_count(0) +
         __spoke_group_id(0);
}

inline unsigned sub_group_count() noexcept {
  return (local_count() + __spoke_sub_group_width() - 1) / __spoke_sub_group_width();
}

/// How many lanes the caller's sub-group has. It is the constant width once the compiler knows that the
/// work-group's size is a multiple of that.
inline unsigned lane_count() noexcept {
  const unsigned width = __spoke_sub_group_width();
  const unsigned odd = local_count() % width;
  return odd != 0 && __spoke_sub_group_id() == local_count() / width ? odd : width;
}

}  // namespace spoke
