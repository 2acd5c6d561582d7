#pragma once

#include <sycl/range.hpp>

#include <cstddef>

namespace sycl {

template <int Dimensions>
class id : public detail::index_array<Dimensions> {
  using base = detail::index_array<Dimensions>;

public:
  using base::base;
  constexpr id() noexcept = default;
  constexpr id(const range<Dimensions>& extent) noexcept : base(extent) {}
  template <bool WithOffset>
  constexpr id(const item<Dimensions, WithOffset>& work_item) noexcept : id(work_item.get_id()) {}

  constexpr operator detail::conversion_if<Dimensions == 1, std::size_t>() const noexcept {
    return this->get(0);
  }
};

id(std::size_t) -> id<1>;
id(std::size_t, std::size_t) -> id<2>;
id(std::size_t, std::size_t, std::size_t) -> id<3>;

namespace detail {

/// The inverse of linear_index.
template <int D>
constexpr id<D> position_of(std::size_t linear, [[maybe_unused]] const range<D>& extent) noexcept {
  if constexpr (D == 1)
    return {linear};
  else if constexpr (D == 2)
    return {linear / extent[1], linear % extent[1]};
  else
    return {linear / extent[2] / extent[1], linear / extent[2] % extent[1], linear % extent[2]};
}

}  // namespace detail
}  // namespace sycl
