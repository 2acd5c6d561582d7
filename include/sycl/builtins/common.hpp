// The common functions, and the integer functions that share their names.
#pragma once

#include <spoke/maths.hpp>
#include <sycl/builtins/operands.hpp>

#include <cstddef>
#include <type_traits>

namespace sycl {
namespace detail::scalar {

template <typename T>
T abs(T x) {
  if constexpr (is_float<T>)
    return spoke::maths::fabs(x);
  else
    return x < T() ? static_cast<T>(0 - static_cast<unsigned_bits<sizeof(T)>>(x)) : x;
}
template <typename T>
T max(T x, T y) {
  return x < y ? y : x;
}
template <typename T>
T min(T x, T y) {
  return y < x ? y : x;
}
template <typename T>
T clamp(T x, T low, T high) {
  // Written so that a NaN gives `low`, as fmax would.
  return scalar::min(x > low ? x : low, high);
}
template <typename T>
T degrees(T radians) {
  return static_cast<promoted<T>>(180 / spoke::maths::pi<double>) * radians;
}
template <typename T>
T radians(T degrees) {
  return static_cast<promoted<T>>(spoke::maths::pi<double> / 180) * degrees;
}
template <typename T>
T mix(T x, T y, T a) {
  return x + (y - x) * a;
}
template <typename T>
T step(T edge, T x) {
  return x < edge ? 0 : 1;
}
template <typename T>
T smoothstep(T edge0, T edge1, T x) {
  // The specification defines it by this formula, with each step rounded to T.
  const T t = scalar::clamp<T>((x - edge0) / (edge1 - edge0), 0, 1);
  return t * t * (3 - 2 * t);
}
template <typename T>
T sign(T x) {
  return x > 0 ? T(1) : x < 0 ? T(-1) : x == 0 ? x : T(0);
}

}  // namespace detail::scalar

SPOKE_BUILTIN(abs, number, 1)
SPOKE_BUILTIN(max, number, 2)
SPOKE_BUILTIN(min, number, 2)
SPOKE_BUILTIN(clamp, number, 3)
SPOKE_BUILTIN(degrees, float, 1)
SPOKE_BUILTIN(radians, float, 1)
SPOKE_BUILTIN(mix, float, 3)
SPOKE_BUILTIN(step, float, 2)
SPOKE_BUILTIN(smoothstep, float, 3)
SPOKE_BUILTIN(sign, float, 1)

// For a call that names the type of `x`, which is the only template parameter when the edges are scalars.
template <typename T, detail::when<!detail::element_layout<T>::is_scalar> = 0>
detail::float_operand<T> step(detail::element_of<T> edge, detail::not_deduced<T> x) {
  return sycl::step(edge, x);
}
template <typename T, detail::when<!detail::element_layout<T>::is_scalar> = 0>
detail::float_operand<T> smoothstep(detail::element_of<T> edge0, detail::element_of<T> edge1,
                                    detail::not_deduced<T> x) {
  return sycl::smoothstep(edge0, edge1, x);
}

namespace detail {
/// Whether the other arguments would give a call another scalar type than the `T` that it names.
template <typename T, typename... Others>
using when_overruled = when<is_number<T> && is_number<common_operand<1 + sizeof...(Others), T, Others...>> &&
                            !std::is_same_v<common_operand<1 + sizeof...(Others), T, Others...>, T>>;
}  // namespace detail

// `min<int>(i, size)` converts every argument, as std::min does, for a program may use both namespaces.
template <typename T, typename Y, detail::when_overruled<T, Y> = 0>
T max(detail::not_deduced<T> x, Y y) {
  return detail::scalar::max<T>(x, y);
}
template <typename T, typename Y, detail::when_overruled<T, Y> = 0>
T min(detail::not_deduced<T> x, Y y) {
  return detail::scalar::min<T>(x, y);
}
template <typename T, typename Low, typename High, detail::when_overruled<T, Low, High> = 0>
T clamp(detail::not_deduced<T> x, Low low, High high) {
  return detail::scalar::clamp<T>(x, low, high);
}

// std::max and its kin accept any type, so for a vec or an marray these must win the tie.
#define SPOKE_PREFERRED_OVERLOADS(container, size_type)                                                      \
  template <typename T, size_type N>                                                                         \
  container<T, N> max(const container<T, N>& x, const container<T, N>& y) {                                  \
    return sycl::max<container<T, N>, container<T, N>>(x, y);                                                \
  }                                                                                                          \
  template <typename T, size_type N>                                                                         \
  container<T, N> min(const container<T, N>& x, const container<T, N>& y) {                                  \
    return sycl::min<container<T, N>, container<T, N>>(x, y);                                                \
  }                                                                                                          \
  template <typename T, size_type N>                                                                         \
  container<T, N> clamp(const container<T, N>& x, const container<T, N>& low, const container<T, N>& high) { \
    return sycl::clamp<container<T, N>, container<T, N>>(x, low, high);                                      \
  }
SPOKE_PREFERRED_OVERLOADS(vec, int)
SPOKE_PREFERRED_OVERLOADS(marray, std::size_t)
#undef SPOKE_PREFERRED_OVERLOADS

}  // namespace sycl
