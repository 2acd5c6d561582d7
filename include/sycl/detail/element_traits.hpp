// What generic code asks about scalars, vectors, swizzles and marrays.
#pragma once

#include <cstddef>
#include <type_traits>

namespace sycl {

class half;
template <typename DataT, int NumElements>
class vec;
template <typename DataT, std::size_t NumElements>
class marray;

namespace detail {

template <typename Vec, int... Indexes>
class swizzle;

template <typename T>
inline constexpr bool is_float = std::is_floating_point_v<T> || std::is_same_v<T, half>;
template <typename T>
inline constexpr bool is_number = std::is_arithmetic_v<T> || std::is_same_v<T, half>;

/// A scalar is its own element. `with<U>` is the type of the same shape whose elements are `U`.
template <typename T>
struct shape {
  using element = T;
  template <typename U>
  using with = U;
  static constexpr int size = 1;
  static constexpr bool is_scalar = true;
  static constexpr bool is_vec = false;
};

template <typename T, int N>
struct shape<vec<T, N>> {
  using element = T;
  template <typename U>
  using with = vec<U, N>;
  static constexpr int size = N;
  static constexpr bool is_scalar = false;
  static constexpr bool is_vec = true;
};

template <typename Vec, int... Indexes>
struct shape<swizzle<Vec, Indexes...>> : shape<vec<typename Vec::element_type, sizeof...(Indexes)>> {};

template <typename T, std::size_t N>
struct shape<marray<T, N>> {
  using element = T;
  template <typename U>
  using with = marray<U, N>;
  static constexpr int size = N;
  static constexpr bool is_scalar = false;
  static constexpr bool is_vec = false;
};

template <typename T>
using element_of = typename shape<T>::element;

template <typename T, typename U>
using with_element = typename shape<T>::template with<U>;

}  // namespace detail
}  // namespace sycl
