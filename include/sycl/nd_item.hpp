#pragma once

#include <spoke/builtins.hpp>
#include <sycl/group.hpp>
#include <sycl/nd_range.hpp>
#include <sycl/sub_group.hpp>

#include <cstddef>

namespace sycl {

/// The calling work-item. It holds only the deprecated offset, which is a constant zero in most kernels.
template <int Dimensions = 1>
class nd_item : public detail::group_copies {
  using id_type = id<Dimensions>;
  using range_type = range<Dimensions>;

public:
  static constexpr int dimensions = Dimensions;

  nd_item() = delete;
  explicit nd_item(detail::internal_t, const id_type& offset = {}) noexcept : offset_(offset) {}

  group<Dimensions> get_group() const noexcept { return group<Dimensions>(detail::internal); }
  sub_group get_sub_group() const noexcept { return sub_group(detail::internal); }

  id_type get_global_id() const noexcept { return position() + offset_; }
  id_type get_local_id() const noexcept { return detail::from_axes<id_type, __spoke_local_id>(); }
  range_type get_global_range() const noexcept {
    return detail::from_axes<range_type, __spoke_global_size>();
  }
  range_type get_local_range() const noexcept { return detail::from_axes<range_type, __spoke_local_size>(); }
  range_type get_group_range() const noexcept { return detail::from_axes<range_type, __spoke_group_count>(); }
  id_type get_offset() const noexcept { return offset_; }
  nd_range<Dimensions> get_nd_range() const noexcept {
    return {get_global_range(), get_local_range(), offset_};
  }

  std::size_t get_global_id(int dimension) const noexcept { return get_global_id()[dimension]; }
  std::size_t get_local_id(int dimension) const noexcept { return get_local_id()[dimension]; }
  std::size_t get_group(int dimension) const noexcept { return get_group()[dimension]; }
  std::size_t get_global_range(int dimension) const noexcept { return get_global_range()[dimension]; }
  std::size_t get_local_range(int dimension) const noexcept { return get_local_range()[dimension]; }
  std::size_t get_group_range(int dimension) const noexcept { return get_group_range()[dimension]; }

  std::size_t get_global_linear_id() const noexcept {
    return detail::linear_index(position(), get_global_range());
  }
  std::size_t get_local_linear_id() const noexcept { return get_group().get_local_linear_id(); }
  std::size_t get_group_linear_id() const noexcept { return get_group().get_group_linear_id(); }

  // SYCL 1.2.1.
  void barrier(access::fence_space = access::fence_space::global_and_local) const noexcept {
    __spoke_group_barrier(spoke::scope::work_group);
  }
  template <access_mode = access_mode::read_write>
  void mem_fence(access::fence_space space = access::fence_space::global_and_local) const noexcept {
    get_group().mem_fence(space);
  }

  friend bool operator==(const nd_item& lhs, const nd_item& rhs) noexcept {
    return lhs.offset_ == rhs.offset_;
  }
  friend bool operator!=(const nd_item& lhs, const nd_item& rhs) noexcept { return !(lhs == rhs); }

private:
  static id_type position() noexcept { return detail::from_axes<id_type, __spoke_global_id>(); }

  id_type offset_;
};

}  // namespace sycl
