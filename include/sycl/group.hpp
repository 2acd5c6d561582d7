#pragma once

#include <spoke/builtins.hpp>
#include <sycl/device_event.hpp>
#include <sycl/h_item.hpp>
#include <sycl/id.hpp>
#include <sycl/memory_model.hpp>
#include <sycl/range.hpp>

#include <cstddef>

namespace sycl {

/// The calling work-item's work-group. It holds what all its work-items agree on, so that a copy in memory
/// still describes it. The caller's own position is asked of the device.
template <int Dimensions>
class group : public detail::group_copies {
public:
  using id_type = id<Dimensions>;
  using range_type = range<Dimensions>;
  using linear_id_type = std::size_t;
  static constexpr int dimensions = Dimensions;
  static constexpr memory_scope fence_scope = memory_scope::work_group;

  group() = delete;
  /// `chosen_size` says that a hierarchical kernel left the size to Spoke.
  explicit group(detail::internal_t, bool chosen_size = false) noexcept
      : id_(detail::from_axes<id_type, __spoke_group_id>()),
        groups_(detail::from_axes<range_type, __spoke_group_count>()),
        items_(detail::from_axes<range_type, __spoke_local_size>()),
        chosen_size_(chosen_size) {}

  id_type get_group_id() const noexcept { return id_; }
  id_type get_local_id() const noexcept { return detail::from_axes<id_type, __spoke_local_id>(); }
  range_type get_group_range() const noexcept { return groups_; }
  range_type get_local_range() const noexcept { return items_; }
  range_type get_max_local_range() const noexcept { return get_local_range(); }

  std::size_t get_group_id(int dimension) const noexcept { return get_group_id()[dimension]; }
  std::size_t get_local_id(int dimension) const noexcept { return get_local_id()[dimension]; }
  std::size_t get_group_range(int dimension) const noexcept { return get_group_range()[dimension]; }
  std::size_t get_local_range(int dimension) const noexcept { return get_local_range()[dimension]; }
  std::size_t operator[](int dimension) const noexcept { return get_group_id(dimension); }

  std::size_t get_group_linear_id() const noexcept {
    return detail::linear_index(get_group_id(), get_group_range());
  }
  std::size_t get_local_linear_id() const noexcept {
    return detail::linear_index(get_local_id(), get_local_range());
  }
  std::size_t get_group_linear_range() const noexcept { return get_group_range().size(); }
  std::size_t get_local_linear_range() const noexcept { return get_local_range().size(); }
  bool leader() const noexcept { return get_local_linear_id() == 0; }

  /// Only in parallel_for_work_group. Each work-item takes the logical ids that equal its own, modulo the
  /// physical range.
  template <typename Function>
  void parallel_for_work_item(range_type logical_range, const Function& function) const noexcept {
    in_item_scope([&] { for_each_logical_id<0>(id_type(), logical_range, function); });
  }
  template <typename Function>
  void parallel_for_work_item(const Function& function) const noexcept {
    in_item_scope(
        [&] { function(h_item<Dimensions>(detail::internal, get_local_id(), get_local_range(), false)); });
  }

  // SYCL 1.2.1.
  id_type get_id() const noexcept { return get_group_id(); }
  std::size_t get_id(int dimension) const noexcept { return get_group_id(dimension); }
  std::size_t get_linear_id() const noexcept { return get_group_linear_id(); }
  range_type get_global_range() const noexcept { return groups_ * items_; }
  std::size_t get_global_range(int dimension) const noexcept { return get_global_range()[dimension]; }
  template <access_mode = access_mode::read_write>
  void mem_fence(access::fence_space = access::fence_space::global_and_local) const noexcept {
    __spoke_fence(spoke::order::acq_rel, spoke::scope::work_group);
  }

  friend bool operator==(const group& a, const group& b) noexcept {
    return a.id_ == b.id_ && a.groups_ == b.groups_ && a.items_ == b.items_;
  }
  friend bool operator!=(const group& a, const group& b) noexcept { return !(a == b); }

private:
  /// Variables of item scope must belong to a function that is called between the markers.
  template <typename Body>
  static void in_item_scope(const Body& body) {
    __spoke_group_barrier(spoke::scope::work_group);
    __spoke_item_scope_begin();
    body();
    __spoke_item_scope_end();
    __spoke_group_barrier(spoke::scope::work_group);
  }

  template <int D, typename Function>
  void for_each_logical_id(id_type position, const range_type& extent, const Function& function) const {
    if constexpr (D == Dimensions) {
      function(h_item<Dimensions>(detail::internal, position, extent, chosen_size_));
    } else {
      for (std::size_t base = 0; base < extent[D]; base += get_local_range(D)) {
        position[D] = base + get_local_id(D);
        if (position[D] < extent[D]) for_each_logical_id<D + 1>(position, extent, function);
      }
    }
  }

  id_type id_;
  range_type groups_;
  range_type items_;
  bool chosen_size_;
};

template <int Dimensions>
void group_barrier(group<Dimensions>, memory_scope fence_scope = memory_scope::work_group) noexcept {
  __spoke_group_barrier(static_cast<spoke::scope>(fence_scope));
}

}  // namespace sycl
