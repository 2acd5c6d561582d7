// Mathematical functions, constants and numeric traits. Kernels can call the standard
// library's functions, so most of Kokkos's are the same ones.
#pragma once

#include <kokkos/detail/bits.hpp>
#include <kokkos/detail/half.hpp>
#include <spoke/maths.hpp>

#include <cmath>
#include <cstdlib>
#include <limits>

namespace Kokkos {

using std::abs, std::fabs, std::fmod, std::remainder, std::remquo, std::fma, std::fmax, std::fmin, std::fdim;
using std::ceil, std::floor, std::trunc, std::round, std::lround, std::llround, std::nearbyint, std::rint;
using std::copysign, std::frexp, std::ldexp, std::modf, std::scalbn, std::ilogb, std::logb, std::nextafter;
using std::erf, std::erfc, std::tgamma, std::lgamma;
using std::exp, std::exp2, std::expm1, std::log, std::log10, std::log2, std::log1p;
using std::isfinite, std::isinf, std::isnan, std::isnormal, std::signbit, std::nan, std::nanf;
using std::pow, std::sqrt, std::cbrt, std::hypot;
using std::sin, std::cos, std::tan, std::asin, std::acos, std::atan, std::atan2;
using std::sinh, std::cosh, std::tanh, std::asinh, std::acosh, std::atanh;

using ::exp2f, ::expm1f, ::log1pf, ::tgammaf, ::lgammaf, ::asinhf, ::acoshf, ::atanhf;
using ::expf, ::logf, ::log2f, ::log10f, ::powf, ::sqrtf, ::cbrtf, ::hypotf, ::erff, ::erfcf;
using ::fabsf, ::fmodf, ::fmaf, ::fmaxf, ::fminf, ::ceilf, ::floorf, ::truncf, ::roundf, ::copysignf;
using ::fdimf, ::logbf, ::nearbyintf, ::nextafterf, ::remainderf;
using ::sinf, ::cosf, ::tanf, ::asinf, ::acosf, ::atanf, ::atan2f, ::sinhf, ::coshf, ::tanhf;

using ::fabsl, ::fmodl, ::remainderl, ::fmal, ::fmaxl, ::fminl, ::fdiml, ::nanl, ::expl, ::exp2l, ::expm1l,
    ::logl, ::log2l;
using ::log10l, ::log1pl, ::powl, ::sqrtl, ::cbrtl, ::hypotl, ::sinl, ::cosl, ::tanl, ::asinl, ::acosl,
    ::atanl, ::atan2l;
using ::sinhl, ::coshl, ::tanhl, ::asinhl, ::acoshl, ::atanhl, ::erfl, ::erfcl, ::tgammal, ::lgammal, ::ceill,
    ::floorl;
using ::truncl, ::roundl, ::nearbyintl, ::logbl, ::nextafterl, ::copysignl;

template <class T, Impl::when<std::is_arithmetic_v<T>> = 0>
auto rsqrt(T x) {
  return spoke::maths::rsqrt(static_cast<std::conditional_t<std::is_same_v<T, float>, float, double>>(x));
}
inline float rsqrtf(float x) { return Kokkos::rsqrt(x); }
inline long double rsqrtl(long double x) { return 1 / std::sqrt(x); }

namespace numbers {

#define KOKKOS_IMPL_CONSTANT(name, value)              \
  template <class T>                                   \
  inline constexpr T name##_v = static_cast<T>(value); \
  inline constexpr double name = name##_v<double>;
KOKKOS_IMPL_CONSTANT(e, 2.718281828459045235360287471352662498L)
KOKKOS_IMPL_CONSTANT(log2e, 1.442695040888963407359924681001892137L)
KOKKOS_IMPL_CONSTANT(log10e, 0.434294481903251827651128918916605082L)
KOKKOS_IMPL_CONSTANT(pi, 3.141592653589793238462643383279502884L)
KOKKOS_IMPL_CONSTANT(inv_pi, 0.318309886183790671537767526745028724L)
KOKKOS_IMPL_CONSTANT(inv_sqrtpi, 0.564189583547756286948079451560772586L)
KOKKOS_IMPL_CONSTANT(ln2, 0.693147180559945309417232121458176568L)
KOKKOS_IMPL_CONSTANT(ln10, 2.302585092994045684017991454684364208L)
KOKKOS_IMPL_CONSTANT(sqrt2, 1.414213562373095048801688724209698079L)
KOKKOS_IMPL_CONSTANT(sqrt3, 1.732050807568877293527446341505872367L)
KOKKOS_IMPL_CONSTANT(inv_sqrt3, 0.577350269189625764509148780501957456L)
KOKKOS_IMPL_CONSTANT(egamma, 0.577215664901532860606512090082402431L)
KOKKOS_IMPL_CONSTANT(phi, 1.618033988749894848204586834365638118L)
#undef KOKKOS_IMPL_CONSTANT

}  // namespace numbers

namespace Experimental {

#define KOKKOS_IMPL_TRAIT(name, member)                                      \
  template <class T, class = void>                                           \
  struct name {};                                                            \
  template <class T>                                                         \
  struct name<T, std::enable_if_t<std::numeric_limits<T>::is_specialized>> { \
    static constexpr auto value = std::numeric_limits<T>::member;            \
  };                                                                         \
  template <class T>                                                         \
  inline constexpr auto name##_v = name<T>::value;
KOKKOS_IMPL_TRAIT(infinity, infinity())
KOKKOS_IMPL_TRAIT(finite_min, lowest())
KOKKOS_IMPL_TRAIT(finite_max, max())
KOKKOS_IMPL_TRAIT(epsilon, epsilon())
KOKKOS_IMPL_TRAIT(round_error, round_error())
KOKKOS_IMPL_TRAIT(norm_min, min())
KOKKOS_IMPL_TRAIT(denorm_min, denorm_min())
KOKKOS_IMPL_TRAIT(quiet_NaN, quiet_NaN())
KOKKOS_IMPL_TRAIT(signaling_NaN, signaling_NaN())
KOKKOS_IMPL_TRAIT(digits, digits)
KOKKOS_IMPL_TRAIT(digits10, digits10)
KOKKOS_IMPL_TRAIT(max_digits10, max_digits10)
KOKKOS_IMPL_TRAIT(radix, radix)
KOKKOS_IMPL_TRAIT(min_exponent, min_exponent)
KOKKOS_IMPL_TRAIT(min_exponent10, min_exponent10)
KOKKOS_IMPL_TRAIT(max_exponent, max_exponent)
KOKKOS_IMPL_TRAIT(max_exponent10, max_exponent10)
#undef KOKKOS_IMPL_TRAIT

}  // namespace Experimental

namespace Impl {

template <class T>
struct ArithmeticIdentity {
  static constexpr T sum() { return number(0); }
  static constexpr T prod() { return number(1); }
  static constexpr T max() { return number(std::numeric_limits<T>::lowest()); }
  static constexpr T min() { return number(std::numeric_limits<T>::max()); }
  static constexpr T bor() { return number(0); }
  static constexpr T band() { return number(-1); }
  static constexpr T lor() { return number(0); }
  static constexpr T land() { return number(1); }

private:
  template <class Given>
  static constexpr T number(Given value) {
    static_assert(
        std::is_arithmetic_v<T> || is_half<T>,
        "A built-in reducer needs Kokkos::reduction_identity to be specialised for its value type.");
    return static_cast<T>(value);
  }
};

}  // namespace Impl

/// Specialise it to use a type of your own with the built-in reducers.
template <class T>
struct reduction_identity : Impl::ArithmeticIdentity<T> {};

}  // namespace Kokkos
