#pragma once

#include <spoke/collectives.hpp>
#include <spoke/position.hpp>
#include <sycl/access.hpp>
#include <sycl/id.hpp>
#include <sycl/memory_model.hpp>
#include <sycl/range.hpp>

#include <cstdint>

namespace sycl {

/// The calling work-item's sub-group. It holds nothing: each query asks the device.
class sub_group {
public:
  using id_type = id<1>;
  using range_type = range<1>;
  using linear_id_type = std::uint32_t;
  static constexpr int dimensions = 1;
  static constexpr memory_scope fence_scope = memory_scope::sub_group;

  sub_group() = delete;
  explicit sub_group(detail::internal_t) noexcept {}

  id_type get_group_id() const noexcept { return get_group_linear_id(); }
  id_type get_local_id() const noexcept { return get_local_linear_id(); }
  range_type get_group_range() const noexcept { return get_group_linear_range(); }
  range_type get_local_range() const noexcept { return get_local_linear_range(); }
  range_type get_max_local_range() const noexcept { return __spoke_sub_group_width(); }

  linear_id_type get_group_linear_id() const noexcept { return __spoke_sub_group_id(); }
  linear_id_type get_local_linear_id() const noexcept { return __spoke_sub_group_lane(); }
  linear_id_type get_group_linear_range() const noexcept { return spoke::sub_group_count(); }
  linear_id_type get_local_linear_range() const noexcept { return spoke::lane_count(); }
  bool leader() const noexcept { return get_local_linear_id() == 0; }

  // The members that DPC++ had before SYCL 2020's group functions, which are built on them.
  // A lane that is shifted past the sub-group's width keeps its own value, which programs ported from CUDA
  // count on. One that reads a lane missing from a partial sub-group gets an unspecified value.
  template <typename T>
  T shuffle(T x, id_type from) const noexcept {
    return spoke::shuffle(x, static_cast<unsigned>(from[0]));
  }
  template <typename T>
  T shuffle_down(T x, linear_id_type delta) const noexcept {
    const unsigned lane = get_local_linear_id();
    return spoke::shuffle(x, lane + delta < __spoke_sub_group_width() ? lane + delta : lane);
  }
  template <typename T>
  T shuffle_up(T x, linear_id_type delta) const noexcept {
    const unsigned lane = get_local_linear_id();
    return spoke::shuffle(x, lane >= delta ? lane - delta : lane);
  }
  template <typename T>
  T shuffle_xor(T x, id_type mask) const noexcept {
    return spoke::shuffle(x, get_local_linear_id() ^ static_cast<unsigned>(mask[0]));
  }
  void barrier(access::fence_space = access::fence_space::global_and_local) const noexcept {
    __spoke_sub_group_barrier(spoke::scope::sub_group);
  }

  friend bool operator==(const sub_group&, const sub_group&) noexcept { return true; }
  friend bool operator!=(const sub_group&, const sub_group&) noexcept { return false; }
};

inline void group_barrier(sub_group, memory_scope fence_scope = memory_scope::sub_group) noexcept {
  __spoke_sub_group_barrier(static_cast<spoke::scope>(fence_scope));
}

}  // namespace sycl
