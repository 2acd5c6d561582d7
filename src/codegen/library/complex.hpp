// Complex arithmetic and elementary functions, on top of the real functions that every target has.
// Multiplication and division treat infinities as Annex G of the C standard asks. The other functions respect
// the branch cuts and signed zeros, but may give NaN where Annex G gives an infinity.
#pragma once

namespace spoke::library {

// clang-format off
#define SPOKE_REAL_FUNCTION(name)                                                    \
  inline float name(auto... x) requires((sizeof(x) == 4) && ...) { return __builtin_##name##f(x...); } \
  inline double name(auto... x) requires((sizeof(x) == 8) && ...) { return __builtin_##name(x...); }
SPOKE_REAL_FUNCTION(asinh) SPOKE_REAL_FUNCTION(atan2) SPOKE_REAL_FUNCTION(copysign) SPOKE_REAL_FUNCTION(cos)
SPOKE_REAL_FUNCTION(cosh) SPOKE_REAL_FUNCTION(exp) SPOKE_REAL_FUNCTION(fabs) SPOKE_REAL_FUNCTION(hypot)
SPOKE_REAL_FUNCTION(log) SPOKE_REAL_FUNCTION(log1p) SPOKE_REAL_FUNCTION(sin) SPOKE_REAL_FUNCTION(sinh)
SPOKE_REAL_FUNCTION(sqrt) SPOKE_REAL_FUNCTION(trunc)
#undef SPOKE_REAL_FUNCTION
    // clang-format on

    template <typename T>
    struct complex {
  T re;
  T im;
};

template <typename T>
constexpr T infinity = __builtin_inf();

template <typename T>
bool is_infinite(complex<T> z) {
  return __builtin_isinf(z.re) | __builtin_isinf(z.im);
}

template <typename T>
bool is_finite(complex<T> z) {
  return __builtin_isfinite(z.re) & __builtin_isfinite(z.im);
}

template <typename T>
bool is_nan(complex<T> z) {
  return __builtin_isnan(z.re) & __builtin_isnan(z.im);
}

/// A finite number that points the same way as `z`.
template <typename T>
complex<T> direction(complex<T> z) {
  const bool infinite = is_infinite(z);
  const auto part = [&](T x) {
    if (infinite) return copysign(T(__builtin_isinf(x) ? 1 : 0), x);
    return __builtin_isnan(x) ? T(0) : x;
  };
  return {part(z.re), part(z.im)};
}

template <typename T>
complex<T> plain_product(complex<T> a, complex<T> b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

template <typename T>
complex<T> scaled(complex<T> z, T factor) {
  return {z.re * factor, z.im * factor};
}

template <typename T>
complex<T> times_i(complex<T> z) {
  return {-z.im, z.re};
}

template <typename T>
complex<T> over_i(complex<T> z) {
  return {z.im, -z.re};
}

template <typename T>
complex<T> multiply(complex<T> a, complex<T> b) {
  const complex<T> product = plain_product(a, b);
  if (!is_nan(product) || !(is_infinite(a) || is_infinite(b))) return product;
  return scaled(plain_product(direction(a), direction(b)), infinity<T>);
}

/// Smith's method, which never squares the divisor and so does not overflow early.
template <typename T>
complex<T> divide(complex<T> a, complex<T> b) {
  const bool swap = fabs(b.re) < fabs(b.im);
  const complex<T> top = swap ? over_i(a) : a;
  const complex<T> bottom = swap ? over_i(b) : b;
  const T ratio = bottom.im / bottom.re;
  const T size = bottom.re + bottom.im * ratio;
  const complex<T> quotient{(top.re + top.im * ratio) / size, (top.im - top.re * ratio) / size};
  if (!is_nan(quotient)) [[likely]] {
    return quotient;
  }

  if (b.re == 0 && b.im == 0) return scaled(a, copysign(infinity<T>, b.re));
  const complex<T> heading = plain_product(direction(a), direction(complex<T>{b.re, -b.im}));
  if (is_infinite(a) && is_finite(b)) return scaled(heading, infinity<T>);
  if (is_finite(a) && is_infinite(b)) return scaled(heading, T(0));
  return quotient;
}

template <typename T>
complex<T> cproj(complex<T> z) {
  return is_infinite(z) ? complex<T>{infinity<T>, copysign(T(0), z.im)} : z;
}

template <typename T>
complex<T> cexp(complex<T> z) {
  const T radius = exp(z.re);
  return {radius * cos(z.im), z.im == 0 ? z.im : radius * sin(z.im)};
}

template <typename T>
complex<T> clog(complex<T> z) {
  const T radius = hypot(z.re, z.im);
  const bool wide = fabs(z.re) > fabs(z.im);
  const T large = wide ? z.re : z.im;
  const T small = wide ? z.im : z.re;
  // Near the unit circle, the logarithm of a rounded radius would have few correct digits.
  const bool near_one = radius > T(0.75) && radius < T(1.5);
  return {near_one ? log1p((large - 1) * (large + 1) + small * small) / 2 : log(radius), atan2(z.im, z.re)};
}

template <typename T>
complex<T> csqrt(complex<T> z) {
  if (z.re == 0 && z.im == 0) return {0, z.im};
  if (__builtin_isinf(z.im)) return {infinity<T>, z.im};
  const T large = sqrt(hypot(z.re / 2, z.im / 2) + fabs(z.re / 2));
  const T small = fabs(z.im) / (2 * large);
  return z.re >= 0 ? complex<T>{large, copysign(small, z.im)} : complex<T>{small, copysign(large, z.im)};
}

template <typename T>
complex<T> cpow(complex<T> base, complex<T> exponent) {
  if (base.re == 0 && base.im == 0 && exponent.re > 0) return {0, 0};
  if (exponent.re == 0 && exponent.im == 0) return {1, 0};
  return cexp(multiply(exponent, clog(base)));
}

template <typename T>
complex<T> csinh(complex<T> z) {
  return {sinh(z.re) * cos(z.im), z.im == 0 ? z.im : cosh(z.re) * sin(z.im)};
}

template <typename T>
complex<T> ccosh(complex<T> z) {
  return {cosh(z.re) * cos(z.im), z.im == 0 ? z.im * copysign(T(1), z.re) : sinh(z.re) * sin(z.im)};
}

template <typename T>
complex<T> ctanh(complex<T> z) {
  const T sine = sin(z.im);
  const T cosine = cos(z.im);
  // From here on the real part rounds to 1 in either precision, and sinh squared would soon overflow.
  if (fabs(z.re) > 20) return {copysign(T(1), z.re), 4 * sine * cosine * exp(-2 * fabs(z.re))};
  const T grown = sinh(z.re);
  const T size = grown * grown + cosine * cosine;
  return {grown * cosh(z.re) / size, sine * cosine / size};
}

// The inverse functions follow Kahan, "Branch cuts for complex elementary functions" (1987).

template <typename T>
complex<T> casin(complex<T> z) {
  const complex<T> below = csqrt(complex<T>{1 - z.re, -z.im});
  const complex<T> above = csqrt(complex<T>{1 + z.re, z.im});
  return {atan2(z.re, below.re * above.re - below.im * above.im),
          asinh(below.re * above.im - below.im * above.re)};
}

template <typename T>
complex<T> cacos(complex<T> z) {
  const complex<T> below = csqrt(complex<T>{1 - z.re, -z.im});
  const complex<T> above = csqrt(complex<T>{1 + z.re, z.im});
  return {2 * atan2(below.re, above.re), asinh(above.re * below.im - above.im * below.re)};
}

template <typename T>
complex<T> cacosh(complex<T> z) {
  const complex<T> angle = cacos(z);
  return {fabs(angle.im), copysign(angle.re, z.im)};
}

template <typename T>
complex<T> catanh(complex<T> z) {
  const T x = fabs(z.re);
  const T gap = 1 - x;
  return {copysign(log1p(4 * x / (gap * gap + z.im * z.im)) / 4, z.re),
          atan2(2 * z.im, gap * (1 + x) - z.im * z.im) / 2};
}

template <typename T>
complex<T> csin(complex<T> z) {
  return over_i(csinh(times_i(z)));
}

template <typename T>
complex<T> ccos(complex<T> z) {
  return ccosh(times_i(z));
}

template <typename T>
complex<T> ctan(complex<T> z) {
  return over_i(ctanh(times_i(z)));
}

template <typename T>
complex<T> casinh(complex<T> z) {
  return times_i(casin(over_i(z)));
}

template <typename T>
complex<T> catan(complex<T> z) {
  return over_i(catanh(times_i(z)));
}

}  // namespace spoke::library
