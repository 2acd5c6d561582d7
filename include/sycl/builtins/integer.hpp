// The integer functions. Those that take floating-point arguments too are in common.hpp.
#pragma once

#include <sycl/builtins/operands.hpp>

#include <limits>
#include <type_traits>

namespace sycl {
namespace detail::scalar {

template <typename T>
inline constexpr int bit_count = 8 * sizeof(T);

template <typename T>
unsigned_bits<sizeof(T)> bits_of(T x) {
  return __builtin_bit_cast(unsigned_bits<sizeof(T)>, x);
}

/// Holds a product of two `T`, plus a third.
template <typename T>
using wide =
    std::conditional_t<std::is_signed_v<T>, std::conditional_t<sizeof(T) == 8, __int128_t, long long>,
                       std::conditional_t<sizeof(T) == 8, __uint128_t, unsigned long long>>;

template <typename T>
T abs_diff(T x, T y) {
  return static_cast<T>(x < y ? bits_of(y) - bits_of(x) : bits_of(x) - bits_of(y));
}
template <typename T>
T add_sat(T x, T y) {
  return __builtin_elementwise_add_sat(x, y);
}
template <typename T>
T sub_sat(T x, T y) {
  return __builtin_elementwise_sub_sat(x, y);
}
template <typename T>
T hadd(T x, T y) {
  return static_cast<T>((x >> 1) + (y >> 1) + (x & y & 1));
}
template <typename T>
T rhadd(T x, T y) {
  return static_cast<T>((x >> 1) + (y >> 1) + ((x | y) & 1));
}
template <typename T>
int clz(T x) {
  return __builtin_clzg(bits_of(x), bit_count<T>);
}
template <typename T>
int ctz(T x) {
  return __builtin_ctzg(bits_of(x), bit_count<T>);
}
template <typename T>
int popcount(T x) {
  return __builtin_popcountg(bits_of(x));
}
template <typename T>
T mul_hi(T x, T y) {
  return static_cast<T>(wide<T>(x) * y >> bit_count<T>);
}
template <typename T>
T mad_hi(T a, T b, T c) {
  return static_cast<T>(bits_of(scalar::mul_hi(a, b)) + bits_of(c));
}
template <typename T>
T mad_sat(T a, T b, T c) {
  using limits = std::numeric_limits<T>;
  const wide<T> exact = wide<T>(a) * b + c;
  return exact > limits::max()   ? limits::max()
         : exact < limits::min() ? limits::min()
                                 : static_cast<T>(exact);
}
template <typename T>
T rotate(T x, T count) {
  return static_cast<T>(__builtin_elementwise_fshl(bits_of(x), bits_of(x), bits_of(count)));
}
template <typename T>
T mad24(T x, T y, T z) {
  return static_cast<T>(bits_of(x) * bits_of(y) + bits_of(z));
}
template <typename T>
T mul24(T x, T y) {
  return scalar::mad24(x, y, T());
}

}  // namespace detail::scalar

SPOKE_BUILTIN(abs_diff, integer, 2)
SPOKE_BUILTIN(add_sat, integer, 2)
SPOKE_BUILTIN(sub_sat, integer, 2)
SPOKE_BUILTIN(hadd, integer, 2)
SPOKE_BUILTIN(rhadd, integer, 2)
SPOKE_BUILTIN(clz, integer, 1)
SPOKE_BUILTIN(ctz, integer, 1)
SPOKE_BUILTIN(popcount, integer, 1)
SPOKE_BUILTIN(mul_hi, integer, 2)
SPOKE_BUILTIN(mad_hi, integer, 3)
SPOKE_BUILTIN(mad_sat, integer, 3)
SPOKE_BUILTIN(rotate, integer, 2)
SPOKE_BUILTIN(mad24, integer, 3)
SPOKE_BUILTIN(mul24, integer, 2)

template <typename Hi, typename Lo, typename V = detail::if_integer<detail::common_operand<1, Hi>>>
auto upsample(Hi hi, Lo lo) {
  using T = detail::element_of<V>;
  static_assert(sizeof(T) <= 4, "upsample needs integers of at most 32 bits.");
  using bits = detail::unsigned_bits<2 * sizeof(T)>;
  using result = std::conditional_t<std::is_signed_v<T>, std::make_signed_t<bits>, bits>;
  return detail::generate<detail::with_element<V, result>>([&](int i) {
    return detail::element_at<bits>(hi, i) << detail::scalar::bit_count<T> |
           detail::element_at<std::make_unsigned_t<T>>(lo, i);
  });
}

}  // namespace sycl
