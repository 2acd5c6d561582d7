// Scalar maths for kernels and the host: the C library's functions, and those that it lacks.
// `T` is float or double. A narrower type that converts to float is computed as one.
#pragma once

#include <spoke/builtins.hpp>

#include <type_traits>

/// The C library's functions whose arguments and result have one type, with the number of arguments.
// clang-format off
#define SPOKE_FOR_EACH_LIBM_FUNCTION(X) \
  X(acos, 1) X(acosh, 1) X(asin, 1) X(asinh, 1) X(atan, 1) X(atan2, 2) X(atanh, 1) X(cbrt, 1) X(ceil, 1) \
  X(copysign, 2) X(cos, 1) X(cosh, 1) X(erf, 1) X(erfc, 1) X(exp, 1) X(exp2, 1) X(exp10, 1) X(expm1, 1) \
  X(fabs, 1) X(fdim, 2) X(floor, 1) X(fma, 3) X(fmax, 2) X(fmin, 2) X(fmod, 2) X(hypot, 2) X(lgamma, 1) \
  X(log, 1) X(log2, 1) X(log10, 1) X(log1p, 1) X(logb, 1) X(pow, 2) X(remainder, 2) X(rint, 1) X(round, 1) \
  X(sin, 1) X(sinh, 1) X(sqrt, 1) X(tan, 1) X(tanh, 1) X(tgamma, 1) X(trunc, 1)
// clang-format on

namespace spoke::maths {

template <typename T>
using computed = std::conditional_t<std::is_same_v<T, double>, double, float>;

template <typename T>
inline constexpr computed<T> pi = static_cast<computed<T>>(3.14159265358979323846);

#define SPOKE_LIBM(name, ...)                 \
  template <typename T, typename... Rest>     \
  auto name(T x, Rest... rest) noexcept {     \
    if constexpr (std::is_same_v<T, double>)  \
      return __builtin_##name(x, rest...);    \
    else                                      \
      return __builtin_##name##f(x, rest...); \
  }
SPOKE_FOR_EACH_LIBM_FUNCTION(SPOKE_LIBM)
SPOKE_LIBM(frexp, 2)
SPOKE_LIBM(ilogb, 1)
SPOKE_LIBM(ldexp, 2)
SPOKE_LIBM(nextafter, 2)
#undef SPOKE_LIBM

/// sin(pi x) for the host. Every step of the reduction is exact.
inline long double host_sinpi(long double x) noexcept {
  long double turn = __builtin_remainderl(x, 2);
  if (__builtin_fabsl(turn) > 0.5L) turn = __builtin_copysignl(1, turn) - turn;
  return turn == 0 ? __builtin_copysignl(0, x)
                   : __builtin_sinl(turn * 3.14159265358979323846264338327950288L);
}

template <typename T>
computed<T> sinpi(T x) noexcept {
  if (!__spoke_is_device()) return static_cast<computed<T>>(host_sinpi(x));
  if constexpr (std::is_same_v<T, double>)
    return __spoke_sinpi(x);
  else
    return __spoke_sinpif(x);
}

template <typename T>
computed<T> cospi(T x) noexcept {
  if (!__spoke_is_device())
    return static_cast<computed<T>>(host_sinpi(0.5L - __builtin_fabsl(__builtin_remainderl(x, 2))));
  if constexpr (std::is_same_v<T, double>)
    return __spoke_cospi(x);
  else
    return __spoke_cospif(x);
}

template <typename T>
computed<T> rsqrt(T x) noexcept {
  if (!__spoke_is_device()) return 1 / maths::sqrt(x);
  if constexpr (std::is_same_v<T, double>)
    return __spoke_rsqrt(x);
  else
    return __spoke_rsqrtf(x);
}

template <typename T>
computed<T> tanpi(T x) noexcept {
  return maths::sinpi(x) / maths::cospi(x);
}
template <typename T>
computed<T> acospi(T x) noexcept {
  return maths::acos(x) / pi<T>;
}
template <typename T>
computed<T> asinpi(T x) noexcept {
  return maths::asin(x) / pi<T>;
}
template <typename T>
computed<T> atanpi(T x) noexcept {
  return maths::atan(x) / pi<T>;
}
template <typename T>
computed<T> atan2pi(T y, T x) noexcept {
  return maths::atan2(y, x) / pi<T>;
}

/// pow for x >= 0, with NaN wherever exp(y log x) has no limit.
template <typename T>
computed<T> powr(T base, T exponent) noexcept {
  const computed<T> x = base;
  const computed<T> y = exponent;
  const bool undefined = !(x >= 0) || __builtin_isnan(y) || (y == 0 && (x == 0 || __builtin_isinf(x))) ||
                         (x == 1 && __builtin_isinf(y));
  return undefined ? __builtin_nanf("") : maths::pow(maths::fabs(x), y);
}

template <typename T>
computed<T> pown(T base, int n) noexcept {
  const computed<T> x = base;
  if (n >= 0 && n < 8) return (n & 1 ? x : 1) * (n & 2 ? x * x : 1) * (n & 4 ? (x * x) * (x * x) : 1);
  // A float cannot hold the low bits of a large exponent, and the lowest decides the sign.
  const int low = std::is_same_v<T, double> || (n > -(1 << 24) && n < 1 << 24) ? 0 : n % 256;
  const computed<T> most = maths::pow(x, static_cast<computed<T>>(n - low));
  return low == 0 ? most : most * maths::pow(x, static_cast<computed<T>>(low));
}

template <typename T>
computed<T> rootn(T radicand, int n) noexcept {
  const computed<T> x = radicand;
  if (n == 0 || (x < 0 && n % 2 == 0)) return __builtin_nanf("");
  const auto degree = static_cast<computed<T>>(n);
  const computed<T> exponent = 1 / degree;
  computed<T> root = maths::pow(maths::fabs(x), exponent);
  // The rounding of 1/n is magnified by log x, so it is made up for.
  const computed<T> lost = maths::fma(-exponent, degree, computed<T>(1)) * exponent;
  if (root != 0 && __builtin_isfinite(root)) root += root * (lost * maths::log(maths::fabs(x)));
  return n % 2 == 0 ? root : maths::copysign(root, x);
}

}  // namespace spoke::maths
