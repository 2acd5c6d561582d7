// The deprecated hierarchical form's work-item, and its private memory.
#pragma once

#include <spoke/builtins.hpp>
#include <sycl/item.hpp>

#include <cstddef>

namespace sycl {

template <int Dimensions = 1>
class group;

template <int Dimensions>
class h_item {
  using id_type = id<Dimensions>;
  using range_type = range<Dimensions>;
  using item_type = item<Dimensions, false>;

public:
  static constexpr int dimensions = Dimensions;

  h_item() = delete;
  h_item(detail::internal_t, const id_type& logical_id, const range_type& logical_range,
         bool chosen_size) noexcept
      : logical_(detail::internal, logical_id, logical_range), chosen_size_(chosen_size) {}

  /// A program that left the size of a work-group to Spoke knows only the logical one, so that gives its ids.
  item_type get_global() const noexcept {
    const item_type local = chosen_size_ ? logical_ : get_physical_local();
    return {detail::internal,
            detail::from_axes<id_type, __spoke_group_id>() * local.get_range() + local.get_id(),
            detail::from_axes<range_type, __spoke_group_count>() * local.get_range()};
  }
  item_type get_physical_local() const noexcept {
    return {detail::internal, detail::from_axes<id_type, __spoke_local_id>(),
            detail::from_axes<range_type, __spoke_local_size>()};
  }
  item_type get_logical_local() const noexcept { return logical_; }
  item_type get_local() const noexcept { return logical_; }

#define SPOKE_H_ITEM_QUERIES(space)                                                                      \
  id_type get_##space##_id() const noexcept { return get_##space().get_id(); }                           \
  std::size_t get_##space##_id(int dimension) const noexcept { return get_##space().get_id(dimension); } \
  range_type get_##space##_range() const noexcept { return get_##space().get_range(); }                  \
  std::size_t get_##space##_range(int dimension) const noexcept { return get_##space().get_range(dimension); }
  SPOKE_H_ITEM_QUERIES(global)
  SPOKE_H_ITEM_QUERIES(local)
  SPOKE_H_ITEM_QUERIES(logical_local)
  SPOKE_H_ITEM_QUERIES(physical_local)
#undef SPOKE_H_ITEM_QUERIES

  friend bool operator==(const h_item& lhs, const h_item& rhs) noexcept {
    return lhs.logical_ == rhs.logical_;
  }
  friend bool operator!=(const h_item& lhs, const h_item& rhs) noexcept { return !(lhs == rhs); }

private:
  item_type logical_;
  bool chosen_size_;
};

template <typename T, int Dimensions = 1>
class private_memory {
public:
  private_memory(const group<Dimensions>&) { __spoke_keep_private(this); }

  T& operator()(const h_item<Dimensions>&) { return value_; }

private:
  T value_;
};

}  // namespace sycl
