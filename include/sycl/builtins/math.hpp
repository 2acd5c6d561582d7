// The math functions, and their native and half-precision forms.
#pragma once

#include <spoke/maths.hpp>
#include <sycl/builtins/operands.hpp>

#include <limits>
#include <type_traits>

namespace sycl {
namespace detail::scalar {

// To an unqualified name these look global, and so would clash with the user's own.
using namespace spoke::maths;
using spoke::maths::computed;

template <typename T>
T mad(T a, T b, T c) {
  return a * b + c;
}
template <typename T>
T maxmag(T x, T y) {
  return scalar::fabs(x) > scalar::fabs(y)   ? x
         : scalar::fabs(y) > scalar::fabs(x) ? y
                                             : T(scalar::fmax(x, y));
}
template <typename T>
T minmag(T x, T y) {
  return scalar::fabs(x) < scalar::fabs(y)   ? x
         : scalar::fabs(y) < scalar::fabs(x) ? y
                                             : T(scalar::fmin(x, y));
}
template <typename T>
T next_after(T x, T y) {
  const T next = scalar::nextafter(x, y);
  // The next float rounds back to the same half.
  if constexpr (std::is_same_v<T, half>)
    if (next == x && x != y) return step_magnitude(next, x == 0 || (x < y) == (x > 0));
  return next;
}
template <typename T>
T divide(T x, T y) {
  return x / y;
}
template <typename T>
T recip(T x) {
  return 1 / x;
}

// Functions with a second result.
template <typename T>
T fract(T x, T* whole) {
  *whole = scalar::floor(x);
  if (x == 0 || x != x) return x;
  if (x == *whole) return x - x == 0 ? T(0) : T(scalar::copysign(T(0), x));
  return scalar::fmin(x - *whole, step_magnitude(T(1), false));
}
template <typename T>
T modf(T x, T* whole) {
  *whole = scalar::trunc(x);
  return scalar::copysign(x == *whole ? T(0) : x - *whole, x);
}
template <typename T>
T sincos(T x, T* cosine) {
  *cosine = scalar::cos(x);
  return scalar::sin(x);
}
/// SYCL promises seven bits of the quotient, where the C library gives three.
template <typename T>
T remquo(T x, T y, int* quotient) {
  const computed<T> rest = scalar::remainder(x, y);
  const computed<T> unit = scalar::fabs(y);
  const computed<T> near_zero = scalar::fmod(computed<T>(x), 128 * unit);
  const computed<T> units = scalar::rint(near_zero / unit - rest / unit);
  *quotient = units != units ? 0 : static_cast<int>(y < 0 ? -units : units) % 128;
  return rest;
}
template <typename T>
T lgamma_r(T x, int* sign) {
  // Gamma is negative from -1 to 0, from -3 to -2, and so on.
  const computed<T> halved = scalar::floor(x) / 2;
  *sign = __builtin_signbit(computed<T>(x)) && (x == 0 || scalar::floor(halved) != halved) ? -1 : 1;
  return scalar::lgamma(x);
}

/// Calls `function(elements of args..., &second)` for each element, and gathers the second results in `*out`.
template <typename V, typename Second, typename Function, typename Ptr, typename... Args>
V with_second_result(const Function& function, Ptr out, const Args&... args) {
  Second seconds[element_layout<V>::size];
  const V first =
      generate<V>([&](int i) { return function(element_at<element_of<V>>(args, i)..., &seconds[i]); });
  *out = generate<with_element<V, Second>>([&](int i) { return seconds[i]; });
  return first;
}

}  // namespace detail::scalar

#define SPOKE_MATH(name, count) SPOKE_BUILTIN(name, float, count)
SPOKE_FOR_EACH_LIBM_FUNCTION(SPOKE_MATH)
SPOKE_MATH(acospi, 1)
SPOKE_MATH(asinpi, 1)
SPOKE_MATH(atanpi, 1)
SPOKE_MATH(atan2pi, 2)
SPOKE_MATH(cospi, 1)
SPOKE_MATH(sinpi, 1)
SPOKE_MATH(tanpi, 1)
SPOKE_MATH(rsqrt, 1)
SPOKE_MATH(powr, 2)
SPOKE_MATH(mad, 3)
SPOKE_MATH(maxmag, 2)
SPOKE_MATH(minmag, 2)
SPOKE_BUILTIN_AS(nextafter, scalar::next_after, float, 2)

// The packs below hold one argument. They make these templates lose ties, like the rest.
#define SPOKE_MATH_WITH_INT(name)                                                  \
  template <typename T, typename... Int, typename V = detail::float_operand<T>,    \
            typename = detail::if_integer<detail::common_operand<1, Int...>>>      \
  V name(T x, Int... n) {                                                          \
    return detail::generate<V>([&](int i) {                                        \
      return detail::scalar::name(detail::element_at<detail::element_of<V>>(x, i), \
                                  detail::element_at<int>(n, i)...);               \
    });                                                                            \
  }
SPOKE_MATH_WITH_INT(ldexp)
SPOKE_MATH_WITH_INT(pown)
SPOKE_MATH_WITH_INT(rootn)
#undef SPOKE_MATH_WITH_INT

// The second form of each is for a call that names the pointer's type, which is a scalar function's only
// template parameter in the specification.
#define SPOKE_MATH_WITH_POINTER(name, second_type)                                                 \
  template <typename T, typename Ptr, typename V = detail::float_operand<T>,                       \
            typename = decltype(*std::declval<Ptr>())>                                             \
  V name(T x, Ptr out) {                                                                           \
    return detail::scalar::with_second_result<V, second_type>(                                     \
        [](auto element, auto* second) { return detail::scalar::name(element, second); }, out, x); \
  }                                                                                                \
  template <typename Ptr, typename T, typename V = detail::float_operand<T>>                       \
  V name(T x, detail::not_deduced<Ptr> out) {                                                      \
    return sycl::name(x, out);                                                                     \
  }
SPOKE_MATH_WITH_POINTER(fract, detail::element_of<V>)
SPOKE_MATH_WITH_POINTER(modf, detail::element_of<V>)
SPOKE_MATH_WITH_POINTER(sincos, detail::element_of<V>)
SPOKE_MATH_WITH_POINTER(frexp, int)
SPOKE_MATH_WITH_POINTER(lgamma_r, int)
#undef SPOKE_MATH_WITH_POINTER

template <typename T, typename U, typename Ptr,
          typename V = detail::if_float<detail::common_operand<2, T, U>>>
V remquo(T x, U y, Ptr quotient) {
  return detail::scalar::with_second_result<V, int>(
      [](auto a, auto b, int* second) { return detail::scalar::remquo(a, b, second); }, quotient, x, y);
}
template <typename Ptr, typename T, typename U,
          typename V = detail::if_float<detail::common_operand<2, T, U>>>
V remquo(T x, U y, detail::not_deduced<Ptr> quotient) {
  return sycl::remquo(x, y, quotient);
}

template <typename... T, typename V = detail::if_float<detail::common_operand<1, T...>>>
detail::with_element<V, int> ilogb(T... x) {
  return detail::generate<detail::with_element<V, int>>(
      [&](int i) { return detail::scalar::ilogb(detail::element_at<detail::element_of<V>>(x, i)...); });
}

/// A quiet NaN as wide as the code, which becomes its payload.
template <typename T, typename V = detail::if_integer<detail::common_operand<1, T>>>
auto nan(T code) {
  using bits = detail::unsigned_bits<sizeof(detail::element_of<V>)>;
  using floating =
      std::conditional_t<sizeof(bits) == 2, half, std::conditional_t<sizeof(bits) == 4, float, double>>;
  const auto quiet = __builtin_bit_cast(bits, std::numeric_limits<floating>::quiet_NaN());
  return detail::generate<detail::with_element<V, floating>>([&](int i) {
    return __builtin_bit_cast(floating, static_cast<bits>(quiet | detail::element_at<bits>(code, i)));
  });
}

// clang-format off
#define SPOKE_FOR_EACH_NATIVE_FUNCTION(X) \
  X(cos) X(exp) X(exp2) X(exp10) X(log) X(log2) X(log10) X(recip) X(rsqrt) X(sin) X(sqrt) X(tan)
// clang-format on

namespace detail::fast {

#define SPOKE_FAST(name)                                                         \
  template <typename T>                                                          \
  T name(T x) {                                                                  \
    if constexpr (!std::is_same_v<T, double>)                                    \
      if (__spoke_is_device()) return __spoke_native(spoke::native_op::name, x); \
    return scalar::name(x);                                                      \
  }
SPOKE_FOR_EACH_NATIVE_FUNCTION(SPOKE_FAST)
#undef SPOKE_FAST

template <typename T>
T divide(T x, T y) {
  return x * fast::recip(y);
}
template <typename T>
T powr(T x, T y) {
  return fast::exp2(y * fast::log2(x));
}

}  // namespace detail::fast

namespace native {
#define SPOKE_NATIVE(name) SPOKE_BUILTIN_AS(name, fast::name, float, 1)
SPOKE_FOR_EACH_NATIVE_FUNCTION(SPOKE_NATIVE)
#undef SPOKE_NATIVE
SPOKE_BUILTIN_AS(divide, fast::divide, float, 2)
SPOKE_BUILTIN_AS(powr, fast::powr, float, 2)
}  // namespace native

/// These promise 10 bits over their whole domain, which the native functions do not.
namespace half_precision {
using sycl::cos, sycl::exp, sycl::exp2, sycl::exp10, sycl::log, sycl::log2, sycl::log10, sycl::powr,
    sycl::rsqrt, sycl::sin, sycl::sqrt, sycl::tan;
SPOKE_MATH(divide, 2)
SPOKE_MATH(recip, 1)
}  // namespace half_precision

#undef SPOKE_FOR_EACH_NATIVE_FUNCTION
#undef SPOKE_MATH

}  // namespace sycl
