#pragma once

#include <sycl/detail/elementwise.hpp>
#include <sycl/detail/index_array.hpp>

#include <cstddef>
#include <type_traits>

namespace sycl {

template <typename DataT, std::size_t NumElements>
class marray : public detail::elementwise::operand<marray<DataT, NumElements>> {
public:
  using value_type = DataT;
  using reference = DataT&;
  using const_reference = const DataT&;
  using iterator = DataT*;
  using const_iterator = const DataT*;

  constexpr marray() = default;
  constexpr explicit marray(const DataT& value) { *this = value; }
  /// From any mixture of scalars and marrays.
  template <typename... Parts, detail::when<detail::elementwise::concatenate_to<marray, Parts...>> = 0>
  constexpr marray(const Parts&... parts) {
    detail::elementwise::concatenate(elements_, parts...);
  }

  template <typename T, detail::when<std::is_convertible_v<const T&, DataT>> = 0>
  constexpr marray& operator=(const T& value) {
    for (DataT& element : elements_) element = static_cast<DataT>(value);
    return *this;
  }

  constexpr operator detail::conversion_if<NumElements == 1, DataT>() const { return elements_[0]; }

  static constexpr std::size_t size() noexcept { return NumElements; }
  constexpr reference operator[](std::size_t index) { return elements_[index]; }
  constexpr const_reference operator[](std::size_t index) const { return elements_[index]; }
  constexpr iterator begin() { return elements_; }
  constexpr const_iterator begin() const { return elements_; }
  constexpr iterator end() { return elements_ + NumElements; }
  constexpr const_iterator end() const { return elements_ + NumElements; }

private:
  DataT elements_[NumElements] = {};
};

template <typename T, typename... U, typename = std::enable_if_t<(std::is_same_v<T, U> && ...)>>
marray(T, T, U...) -> marray<T, sizeof...(U) + 2>;

}  // namespace sycl
