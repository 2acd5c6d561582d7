// The geometric functions.
#pragma once

#include <sycl/builtins/math.hpp>
#include <sycl/builtins/operands.hpp>

namespace sycl {
namespace detail {

template <int Count, typename... Points>
using point = if_float<common_operand<Count, Points...>>;

/// Halves are summed as floats, in which their squares cannot overflow.
template <typename V>
promoted<element_of<V>> inner_product(const V& p, const V& q) {
  using wide = promoted<element_of<V>>;
  wide sum = element_at<wide>(p, 0) * element_at<wide>(q, 0);
  for (int i = 1; i < element_layout<V>::size; ++i) sum += element_at<wide>(p, i) * element_at<wide>(q, i);
  return sum;
}

template <typename V, typename Factor>
V scaled(const V& p, Factor factor) {
  return generate<V>([&](int i) { return element_at<Factor>(p, i) * factor; });
}

/// Whether a sum of squares has neither overflowed nor lost digits to underflow. It takes one comparison.
template <typename T>
bool is_moderate(T square) {
  using bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  constexpr auto least = __builtin_bit_cast(bits, static_cast<T>(sizeof(T) == 4 ? 0x1p-100 : 0x1p-900));
  constexpr auto infinity = __builtin_bit_cast(bits, static_cast<T>(__builtin_inf()));
  return __builtin_expect(__builtin_bit_cast(bits, square) - least < infinity - least, true);
}

/// For any other sum, a power of two to multiply the elements by.
template <typename T>
T moderator(T square) {
  if constexpr (sizeof(T) == 4)
    return square < 1 ? 0x1p100F : 0x1p-66F;
  else
    return square < 1 ? 0x1p600 : 0x1p-514;
}

template <typename V>
element_of<V> careful_length(V p) {
  const auto square = inner_product(p, p);
  if constexpr (sizeof(element_of<V>) > 2) {
    if (!is_moderate(square)) {
      p = scaled(p, moderator(square));
      return scalar::sqrt(inner_product(p, p)) * (1 / moderator(square));
    }
  }
  return scalar::sqrt(square);
}

template <typename V>
V careful_normalize(V p) {
  using wide = promoted<element_of<V>>;
  wide square = inner_product(p, p);
  if (!is_moderate(square)) {
    if constexpr (sizeof(element_of<V>) > 2) p = scaled(p, moderator(square));
    // Beside an infinity, finite elements count for nothing.
    if (inner_product(p, p) == static_cast<wide>(__builtin_inf())) {
      p = generate<V>([&](int i) {
        const auto x = element_at<wide>(p, i);
        return spoke::maths::copysign(static_cast<wide>(x - x != 0), x);
      });
    }
    square = inner_product(p, p);
    if (square == 0) return p;
  }
  return scaled(p, scalar::rsqrt(square));
}

}  // namespace detail

template <typename P, typename Q, typename V = detail::point<2, P, Q>>
V cross(P p, Q q) {
  static_assert(detail::element_layout<V>::size == 3 || detail::element_layout<V>::size == 4,
                "cross needs 3 or 4 elements.");
  V result{};
  result[0] = p[1] * q[2] - p[2] * q[1];
  result[1] = p[2] * q[0] - p[0] * q[2];
  result[2] = p[0] * q[1] - p[1] * q[0];
  return result;
}

template <typename P, typename Q, typename V = detail::point<2, P, Q>>
detail::element_of<V> dot(P p, Q q) {
  return detail::inner_product(V(p), V(q));
}

template <typename... P, typename V = detail::point<1, P...>>
detail::element_of<V> length(P... p) {
  return detail::careful_length(V(p...));
}

template <typename P, typename Q, typename V = detail::point<2, P, Q>>
detail::element_of<V> distance(P p, Q q) {
  return sycl::length(V(p) - V(q));
}

template <typename... P, typename V = detail::point<1, P...>>
V normalize(P... p) {
  return detail::careful_normalize(V(p...));
}

// SYCL defines these by the plain sum of squares.

template <typename... P, typename V = detail::point<1, P...>>
detail::element_of<V> fast_length(P... p) {
  return detail::fast::sqrt(detail::inner_product(V(p...), V(p...)));
}

template <typename P, typename Q, typename V = detail::point<2, P, Q>>
detail::element_of<V> fast_distance(P p, Q q) {
  return sycl::fast_length(V(p) - V(q));
}

template <typename... P, typename V = detail::point<1, P...>>
V fast_normalize(P... p) {
  const auto square = detail::inner_product(V(p...), V(p...));
  return square == 0 ? V(p...) : detail::scaled(V(p...), detail::fast::rsqrt(square));
}

}  // namespace sycl
