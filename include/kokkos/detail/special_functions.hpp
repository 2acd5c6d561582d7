// The exponential integral, and error and Bessel functions of complex arguments. The formulae are those of
// NIST's Digital Library of Mathematical Functions, whose numbers the comments give.
#pragma once

#include <kokkos/detail/complex.hpp>

namespace Kokkos {
namespace Impl {

template <class T>
inline constexpr T rounding = std::numeric_limits<T>::epsilon() / 2;

/// 1 / (b(0) + a(1) / (b(1) + a(2) / ...)), from a depth that is enough.
template <class A, class B>
auto continued_fraction(int depth, const A& a, const B& b) {
  auto rest = b(depth);
  for (int k = depth; k > 0; --k) rest = b(k - 1) + a(k) / rest;
  return 1 / rest;
}

/// Near the imaginary axis the terms hardly cancel (7.6.1).
template <class T>
complex<T> erf_by_series(const complex<T>& z) {
  complex<T> sum = z;
  complex<T> power = z;
  for (int n = 1; Kokkos::abs(power) > rounding<T> * Kokkos::abs(sum); ++n) {
    power *= -z * z / n;
    sum += power / (2 * n + 1);
  }
  return 2 * numbers::inv_sqrtpi_v<T> * sum;
}

template <class T>
bool suits_erf_series(const complex<T>& z) {
  return std::abs(z.real()) < 1 && std::abs(z.imag()) < 7;
}

/// For the right half of the plane (7.9.1).
template <class T>
complex<T> erfcx_by_fraction(const complex<T>& z) {
  return numbers::inv_sqrtpi_v<T> *
         continued_fraction(
             Kokkos::abs(z) < 7 ? 240 : 24, [](int k) { return T(k) / 2; }, [&](int) { return z; });
}

template <class T>
struct ModifiedBessel {
  complex<T> i[2];
  complex<T> k[2];
};

/// 10.25.2, 10.31.2 and the Wronskian, 10.28.2.
template <class T>
ModifiedBessel<T> bessel_by_series(const complex<T>& z) {
  if (z == 0) return {{T(1), T(0)}, {std::numeric_limits<T>::infinity(), std::numeric_limits<T>::infinity()}};
  ModifiedBessel<T> sums{};
  complex<T> term = T(1);
  complex<T> weight = -Kokkos::log(z / 2) - numbers::egamma_v<T>;
  for (int n = 1; n < 16; ++n) {
    sums.i[0] += term;
    sums.i[1] += term * z / (2 * n);
    sums.k[0] += term * weight;
    term *= z * z / (4 * n * n);
    weight += T(1) / n;
  }
  sums.k[1] = (1 / z - sums.i[1] * sums.k[0]) / sums.i[0];
  return sums;
}

/// For the right half of the plane.
template <class T>
ModifiedBessel<T> modified_bessel(const complex<T>& z) {
  const T size = Kokkos::abs(z);
  if (size <= 2) return bessel_by_series(z);
  ModifiedBessel<T> found{};
  // 10.32.8, after a change of variable, is smooth and Gaussian, so the trapezoidal rule converges at once.
  constexpr T step = 0.2;
  for (int n = 0; n < 33; ++n) {
    const T square = n * step * n * step;
    const T weight = (n == 0 ? step : 2 * step) * std::exp(-square);
    const complex<T> root = Kokkos::sqrt(2 * z + square);
    found.k[0] += weight / root;
    found.k[1] += weight * square * root / z;
  }
  // The same for I, as 10.40.5 if z is large. Otherwise the Wronskian gives it from the ratio of its
  // orders, 10.33.1.
  if (size < 25) {
    const complex<T> ratio =
        continued_fraction(60, [](int) { return T(1); }, [&](int n) { return T(2 * (n + 1)) / z; });
    found.i[0] = Kokkos::exp(z) / (z * (found.k[1] + ratio * found.k[0]));
    found.i[1] = ratio * found.i[0];
  }
  for (const int order : {0, 1}) {
    found.k[order] *= Kokkos::exp(-z);
    if (size < 25) continue;
    complex<T> sum = T(1);
    complex<T> term = T(1);
    for (int n = 1; n < 22; ++n) sum += term *= T((2 * n - 1) * (2 * n - 1) - 4 * order) / (8 * n * z);
    const T side = z.imag() == 0 ? 0 : (z.imag() > 0) == (order == 0) ? 1 : -1;
    found.i[order] = Kokkos::exp(z) * sum / Kokkos::sqrt(2 * numbers::pi_v<T> * z) +
                     complex<T>(0, side / numbers::pi_v<T>) * found.k[order];
  }
  return found;
}

/// On the negative axis, the value is that above the cut (10.34.1 and 10.34.2).
template <class T>
complex<T> bessel_i(int order, const complex<T>& z) {
  return z.real() >= 0 ? modified_bessel(z).i[order] : (order == 0 ? 1 : -1) * modified_bessel(-z).i[order];
}
template <class T>
complex<T> bessel_k(int order, const complex<T>& z) {
  if (z.real() >= 0) return modified_bessel(z).k[order];
  const ModifiedBessel<T> mirrored = modified_bessel(-z);
  return (order == 0 ? 1 : -1) * mirrored.k[order] +
         complex<T>(0, z.imag() < 0 ? numbers::pi_v<T> : -numbers::pi_v<T>) * mirrored.i[order];
}

/// 10.27.6.
template <class T>
complex<T> bessel_j(int order, const complex<T>& z) {
  return (order == 0 ? complex<T>(1) : complex<T>(0, 1)) * bessel_i(order, complex<T>(z.imag(), -z.real()));
}

/// `kind` is 1 or 2. Each is small in one half of the plane, where 10.27.8 gives it, and the two add up to 2
/// J.
template <class T>
complex<T> hankel(int kind, int order, const complex<T>& z) {
  if (z == 0) return {T(order == 0), (kind == 1 ? -1 : 1) * std::numeric_limits<T>::infinity()};
  const T side = z.imag() < 0 ? -1 : 1;
  const complex<T> small = 2 * numbers::inv_pi_v<T> * (order == 0 ? complex<T>(0, -side) : complex<T>(-1)) *
                           bessel_k(order, side * complex<T>(z.imag(), -z.real()));
  return (kind == 1) == (side > 0) ? small : 2 * bessel_j(order, z) - small;
}

template <class T>
complex<T> bessel_y(int order, const complex<T>& z) {
  if (z == 0) return -std::numeric_limits<T>::infinity();
  return complex<T>(0, -1) * (hankel(1, order, z) - bessel_j(order, z));
}

}  // namespace Impl

namespace Experimental {

/// E1, which has no real value below 0 (6.6.2 and 6.9.1).
template <class T>
T expint1(T x) {
  if (x <= 0) return x == 0 ? infinity_v<T> : -infinity_v<T>;
  if (x > T(0.5))
    return std::exp(-x) * Impl::continued_fraction(
                              static_cast<int>(10 + 110 / x), [](int k) { return -T(k) * k; },
                              [&](int k) { return x + 2 * k + 1; });
  T sum = 0;
  for (int n = 20; n > 0; --n) sum = x / n * (T(1) / n - sum);
  return sum - numbers::egamma_v<T> - std::log(x);
}

/// exp(z * z) * (1 - erf(z)).
template <class T>
complex<T> erfcx(const complex<T>& z) {
  if (Impl::suits_erf_series(z)) return Kokkos::exp(z * z) * (1 - Impl::erf_by_series(z));
  return z.real() >= 0 ? Impl::erfcx_by_fraction(z) : 2 * Kokkos::exp(z * z) - Impl::erfcx_by_fraction(-z);
}
template <class T>
T erfcx(T x) {
  return std::isinf(x) ? (x > 0 ? 0 : -x) : erfcx(complex<T>(x)).real();
}

template <class T>
complex<T> erf(const complex<T>& z) {
  if (Impl::suits_erf_series(z)) return Impl::erf_by_series(z);
  const T side = z.real() < 0 ? -1 : 1;
  const complex<T> found = side * (1 - Kokkos::exp(-z * z) * Impl::erfcx_by_fraction(side * z));
  return {z.real() == 0 ? 0 : found.real(), found.imag()};
}

// Kokkos lets a caller tune its own method with two more arguments, which this one does not need.
#define KOKKOS_IMPL_BESSEL(name, function, ...)                                                            \
  template <class Complex, class Part = typename Complex::value_type, class Integer = int>                 \
  Complex cyl_bessel_##name(const Complex& z, Impl::identity_t<Part> = 0, Impl::identity_t<Integer> = 0) { \
    return Impl::function(__VA_ARGS__, complex<typename Complex::value_type>(z));                          \
  }
KOKKOS_IMPL_BESSEL(j0, bessel_j, 0)
KOKKOS_IMPL_BESSEL(j1, bessel_j, 1)
KOKKOS_IMPL_BESSEL(y0, bessel_y, 0)
KOKKOS_IMPL_BESSEL(y1, bessel_y, 1)
KOKKOS_IMPL_BESSEL(i0, bessel_i, 0)
KOKKOS_IMPL_BESSEL(i1, bessel_i, 1)
KOKKOS_IMPL_BESSEL(k0, bessel_k, 0)
KOKKOS_IMPL_BESSEL(k1, bessel_k, 1)
KOKKOS_IMPL_BESSEL(h10, hankel, 1, 0)
KOKKOS_IMPL_BESSEL(h11, hankel, 1, 1)
KOKKOS_IMPL_BESSEL(h20, hankel, 2, 0)
KOKKOS_IMPL_BESSEL(h21, hankel, 2, 1)
#undef KOKKOS_IMPL_BESSEL

}  // namespace Experimental
}  // namespace Kokkos
