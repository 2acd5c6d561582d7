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
  for (int i = 1; i < shape<V>::size; ++i) sum += element_at<wide>(p, i) * element_at<wide>(q, i);
  return sum;
}

template <typename V, typename Factor>
V scaled(const V& p, Factor factor) {
  return generate<V>([&](int i) { return element_at<Factor>(p, i) * factor; });
}

}  // namespace detail

template <typename P, typename Q, typename V = detail::point<2, P, Q>>
V cross(P p, Q q) {
  static_assert(detail::shape<V>::size == 3 || detail::shape<V>::size == 4, "cross needs 3 or 4 elements.");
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

#define SPOKE_GEOMETRIC(prefix, functions)                                                    \
  template <typename... P, typename V = detail::point<1, P...>>                               \
  detail::element_of<V> prefix##length(P... p) {                                              \
    return detail::functions::sqrt(detail::inner_product(V(p...), V(p...)));                  \
  }                                                                                           \
  template <typename P, typename Q, typename V = detail::point<2, P, Q>>                      \
  detail::element_of<V> prefix##distance(P p, Q q) {                                          \
    return sycl::prefix##length(V(p) - V(q));                                                 \
  }                                                                                           \
  template <typename... P, typename V = detail::point<1, P...>>                               \
  V prefix##normalize(P... p) {                                                               \
    const auto square = detail::inner_product(V(p...), V(p...));                              \
    return square == 0 ? V(p...) : detail::scaled(V(p...), detail::functions::rsqrt(square)); \
  }
SPOKE_GEOMETRIC(, scalar)
SPOKE_GEOMETRIC(fast_, fast)
#undef SPOKE_GEOMETRIC

}  // namespace sycl
