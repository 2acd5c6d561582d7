#pragma once

#include <sycl/detail/vec_interface.hpp>
#include <sycl/half.hpp>

#include <cstddef>
#include <type_traits>

namespace sycl {

struct elem {
  static constexpr int x = 0, y = 1, z = 2, w = 3;
  static constexpr int r = 0, g = 1, b = 2, a = 3;
  static constexpr int s0 = 0, s1 = 1, s2 = 2, s3 = 3, s4 = 4, s5 = 5, s6 = 6, s7 = 7;
  static constexpr int s8 = 8, s9 = 9, sA = 10, sB = 11, sC = 12, sD = 13, sE = 14, sF = 15;
};

template <typename DataT, int NumElements>
class vec : public detail::vec_interface<vec<DataT, NumElements>, DataT, NumElements> {
  static constexpr int stored = NumElements == 3 ? 4 : NumElements;
  /// Braces would refuse to narrow it on the way to `const DataT&`.
  template <typename T>
  static constexpr bool is_other_number =
      std::is_arithmetic_v<T> && std::is_arithmetic_v<DataT> && !std::is_same_v<T, DataT>;

public:
  vec() = default;

  template <int N = NumElements, detail::when<N == 1> = 0>
  constexpr vec(const DataT& value) : elements_{value} {}
  template <int N = NumElements, detail::when<(N > 1)> = 0>
  constexpr explicit vec(const DataT& value) : elements_{} {
    *this = value;
  }
  /// From any mixture of scalars, vecs and swizzles.
  template <
      typename First, typename... Rest,
      detail::when<detail::elementwise::concatenate_to<vec, First, Rest...> &&
                   (NumElements > 1 || detail::element_layout<First>::is_vec || is_other_number<First>)> = 0>
  constexpr vec(const First& first, const Rest&... rest) : elements_{} {
    detail::elementwise::concatenate(elements_, first, rest...);
  }

  template <typename T, detail::when<std::is_convertible_v<const T&, DataT>> = 0>
  constexpr vec& operator=(const T& value) {
    const auto element = static_cast<DataT>(value);
    for (int i = 0; i < NumElements; ++i) elements_[i] = element;
    return *this;
  }

  constexpr DataT& operator[](int index) { return elements_[index]; }
  constexpr const DataT& operator[](int index) const { return elements_[index]; }

  template <int... Indexes>
  constexpr auto swizzle() {
    return detail::swizzled_vec<vec, vec::template checked<Indexes>()...>(*this);
  }
  template <int... Indexes>
  constexpr auto swizzle() const {
    return detail::swizzled_vec<const vec, vec::template checked<Indexes>()...>(*this);
  }

private:
  alignas(stored * sizeof(DataT) < 64 ? stored * sizeof(DataT) : 64) DataT elements_[stored];
};

template <typename T, typename... U, typename = std::enable_if_t<(std::is_same_v<T, U> && ...)>>
vec(T, U...) -> vec<detail::element_of<T>, detail::element_layout<T>::size * (sizeof...(U) + 1)>;

namespace detail {

/// A view of some elements of a `Vec`, which is const for a read-only view.
template <typename Vec, int... Indexes>
class swizzled_vec
    : public vec_interface<swizzled_vec<Vec, Indexes...>, typename Vec::element_type, sizeof...(Indexes)> {
  using T = typename Vec::element_type;
  using value = vec<T, sizeof...(Indexes)>;

public:
  constexpr explicit swizzled_vec(Vec& whole) : whole_(whole) {}
  swizzled_vec(const swizzled_vec&) = default;

  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): the elements are read before any is written
  constexpr const swizzled_vec& operator=(const swizzled_vec& other) const { return *this = value(other); }
  template <typename Source = value, when<!std::is_const_v<Vec> && elementwise::leads<value, Source>> = 0>
  constexpr const swizzled_vec& operator=(const Source& source) const {
    // The source may be another view of the same vec.
    const auto copy = generate<value>([&](int i) { return element_at<T>(source, i); });
    for (int i = 0; i < element_layout<value>::size; ++i)
      if (source_index(i) != no_element) whole_[source_index(i)] = copy[i];
    return *this;
  }

  constexpr auto& operator[](int index) const {
    return whole_[source_index(index) == no_element ? 0 : source_index(index)];
  }

  template <int... Chosen>
  constexpr auto swizzle() const {
    return swizzled_vec<Vec, source_index(swizzled_vec::template checked<Chosen>())...>(whole_);
  }

private:
  static constexpr int source_index(int index) {
    int position = 0;
    int found = no_element;
    ((found = position++ == index ? Indexes : found), ...);
    return found;
  }

  Vec& whole_;
};

}  // namespace detail
}  // namespace sycl
