// half_t and bhalf_t, which are SYCL's types. Their functions are computed as floats, and then rounded.
#pragma once

#include <kokkos/detail/utilities.hpp>
#include <sycl/ext/oneapi/bfloat16.hpp>
#include <sycl/half.hpp>

#include <cmath>

#define KOKKOS_HALF_T_IS_FLOAT false
#define KOKKOS_BHALF_T_IS_FLOAT false

namespace Kokkos {
namespace Experimental {

using half_t = sycl::half;
using bhalf_t = sycl::ext::oneapi::bfloat16;

template <class T>
constexpr half_t cast_to_half(T x) {
  return static_cast<half_t>(x);
}
template <class T>
constexpr bhalf_t cast_to_bhalf(T x) {
  return static_cast<bhalf_t>(x);
}
template <class T>
constexpr T cast_from_half(half_t x) {
  return static_cast<T>(x);
}
template <class T>
constexpr T cast_from_bhalf(bhalf_t x) {
  return static_cast<T>(x);
}

}  // namespace Experimental

namespace Impl {
template <class T>
inline constexpr bool is_half = is_one_of<T, Experimental::half_t, Experimental::bhalf_t>;
}

#define KOKKOS_IMPL_ON_HALVES(name, Result)                                                               \
  template <class T, class... More, Impl::when<Impl::is_half<T> && (std::is_same_v<T, More> && ...)> = 0> \
  Result name(T x, More... more) {                                                                        \
    return std::name(static_cast<float>(x), static_cast<float>(more)...);                                 \
  }
// clang-format off
KOKKOS_IMPL_ON_HALVES(abs, T) KOKKOS_IMPL_ON_HALVES(fabs, T) KOKKOS_IMPL_ON_HALVES(exp, T)
KOKKOS_IMPL_ON_HALVES(exp2, T) KOKKOS_IMPL_ON_HALVES(expm1, T) KOKKOS_IMPL_ON_HALVES(log, T)
KOKKOS_IMPL_ON_HALVES(log10, T) KOKKOS_IMPL_ON_HALVES(log2, T) KOKKOS_IMPL_ON_HALVES(log1p, T)
KOKKOS_IMPL_ON_HALVES(sqrt, T) KOKKOS_IMPL_ON_HALVES(cbrt, T) KOKKOS_IMPL_ON_HALVES(sin, T)
KOKKOS_IMPL_ON_HALVES(cos, T) KOKKOS_IMPL_ON_HALVES(tan, T) KOKKOS_IMPL_ON_HALVES(asin, T)
KOKKOS_IMPL_ON_HALVES(acos, T) KOKKOS_IMPL_ON_HALVES(atan, T) KOKKOS_IMPL_ON_HALVES(sinh, T)
KOKKOS_IMPL_ON_HALVES(cosh, T) KOKKOS_IMPL_ON_HALVES(tanh, T) KOKKOS_IMPL_ON_HALVES(asinh, T)
KOKKOS_IMPL_ON_HALVES(acosh, T) KOKKOS_IMPL_ON_HALVES(atanh, T) KOKKOS_IMPL_ON_HALVES(erf, T)
KOKKOS_IMPL_ON_HALVES(erfc, T) KOKKOS_IMPL_ON_HALVES(tgamma, T) KOKKOS_IMPL_ON_HALVES(lgamma, T)
KOKKOS_IMPL_ON_HALVES(ceil, T) KOKKOS_IMPL_ON_HALVES(floor, T) KOKKOS_IMPL_ON_HALVES(trunc, T)
KOKKOS_IMPL_ON_HALVES(round, T) KOKKOS_IMPL_ON_HALVES(nearbyint, T) KOKKOS_IMPL_ON_HALVES(rint, T)
KOKKOS_IMPL_ON_HALVES(logb, T) KOKKOS_IMPL_ON_HALVES(fmod, T) KOKKOS_IMPL_ON_HALVES(remainder, T)
KOKKOS_IMPL_ON_HALVES(fmax, T) KOKKOS_IMPL_ON_HALVES(fmin, T) KOKKOS_IMPL_ON_HALVES(fdim, T)
KOKKOS_IMPL_ON_HALVES(pow, T) KOKKOS_IMPL_ON_HALVES(hypot, T) KOKKOS_IMPL_ON_HALVES(atan2, T)
KOKKOS_IMPL_ON_HALVES(copysign, T) KOKKOS_IMPL_ON_HALVES(fma, T) KOKKOS_IMPL_ON_HALVES(isfinite, bool)
KOKKOS_IMPL_ON_HALVES(isinf, bool) KOKKOS_IMPL_ON_HALVES(isnan, bool) KOKKOS_IMPL_ON_HALVES(signbit, bool)
// clang-format on
#undef KOKKOS_IMPL_ON_HALVES

                                                        template <class T, Impl::when<Impl::is_half<T>> = 0>
                                                        T rsqrt(T x) {
  return 1 / std::sqrt(static_cast<float>(x));
}

template <class T, Impl::when<Impl::is_half<T>> = 0>
T nextafter(T from, T to) {
  if (!(from < to) && !(from > to)) return from == to ? to : from + to;
  const auto bits = __builtin_bit_cast(std::uint16_t, from);
  const int next = from == 0 ? (to < 0 ? 0x8001 : 1) : (from < to) == (from > 0) ? bits + 1 : bits - 1;
  return __builtin_bit_cast(T, static_cast<std::uint16_t>(next));
}

}  // namespace Kokkos

/// What is not listed is as for float.
template <>
struct std::numeric_limits<sycl::ext::oneapi::bfloat16> : std::numeric_limits<float> {
  static constexpr int digits = 8;
  static constexpr int digits10 = 2;
  static constexpr int max_digits10 = 4;

  static constexpr sycl::ext::oneapi::bfloat16 min() noexcept { return 0x1p-126F; }
  static constexpr sycl::ext::oneapi::bfloat16 max() noexcept { return 0x1.fep127F; }
  static constexpr sycl::ext::oneapi::bfloat16 lowest() noexcept { return -0x1.fep127F; }
  static constexpr sycl::ext::oneapi::bfloat16 epsilon() noexcept { return 0x1p-7F; }
  static constexpr sycl::ext::oneapi::bfloat16 round_error() noexcept { return 0.5F; }
  static constexpr sycl::ext::oneapi::bfloat16 infinity() noexcept { return __builtin_inff(); }
  static constexpr sycl::ext::oneapi::bfloat16 quiet_NaN() noexcept { return __builtin_nanf(""); }
  static constexpr sycl::ext::oneapi::bfloat16 signaling_NaN() noexcept {
    return __builtin_bit_cast(sycl::ext::oneapi::bfloat16, std::uint16_t{0x7fa0});
  }
  static constexpr sycl::ext::oneapi::bfloat16 denorm_min() noexcept { return 0x1p-133F; }
};
