#pragma once

#include <sycl/id.hpp>
#include <sycl/range.hpp>

#include <cstddef>

namespace sycl {

template <int Dimensions, bool WithOffset>
class item {
public:
  static constexpr int dimensions = Dimensions;

  item() = delete;
  /// `position` includes the offset.
  constexpr item(detail::internal_t, const id<Dimensions>& position, const range<Dimensions>& extent,
                 const id<Dimensions>& offset = {}) noexcept
      : id_(position), range_(extent), offset_(offset) {}
  template <bool Other, detail::when<WithOffset && !Other> = 0>
  constexpr item(const item<Dimensions, Other>& other) noexcept
      : id_(other.get_id()), range_(other.get_range()) {}

  constexpr id<Dimensions> get_id() const noexcept { return id_; }
  constexpr std::size_t get_id(int dimension) const noexcept { return id_[dimension]; }
  constexpr std::size_t operator[](int dimension) const noexcept { return id_[dimension]; }
  constexpr range<Dimensions> get_range() const noexcept { return range_; }
  constexpr std::size_t get_range(int dimension) const noexcept { return range_[dimension]; }
  constexpr id<Dimensions> get_offset() const noexcept { return offset_; }
  constexpr std::size_t get_offset(int dimension) const noexcept { return offset_[dimension]; }
  constexpr std::size_t get_linear_id() const noexcept { return detail::linear_index(id_ - offset_, range_); }

  constexpr operator detail::conversion_if<Dimensions == 1, std::size_t>() const noexcept { return id_[0]; }

  friend constexpr bool operator==(const item& lhs, const item& rhs) noexcept {
    return lhs.id_ == rhs.id_ && lhs.range_ == rhs.range_ && lhs.offset_ == rhs.offset_;
  }
  friend constexpr bool operator!=(const item& lhs, const item& rhs) noexcept { return !(lhs == rhs); }

private:
  id<Dimensions> id_;
  range<Dimensions> range_;
  id<Dimensions> offset_;
};

}  // namespace sycl
