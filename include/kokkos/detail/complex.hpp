// Kokkos::complex. Unlike std::complex it is aligned to its size, gives references to its parts, mixes with
// any real type, and multiplies without the checks for infinities that stop loops from being vectorised.
#pragma once

#include <kokkos/detail/maths.hpp>

#include <complex>
#include <iosfwd>

namespace Kokkos {

template <class Part>
class alignas(2 * sizeof(Part)) complex {
public:
  using value_type = Part;

  complex() = default;
  constexpr complex(const Part& real, const Part& imaginary = Part()) noexcept
      : real_(real), imaginary_(imaginary) {}
  template <class Other>
  constexpr complex(const complex<Other>& z) noexcept : real_(z.real()), imaginary_(z.imag()) {}
  constexpr complex(const std::complex<Part>& z) noexcept : real_(z.real()), imaginary_(z.imag()) {}
  constexpr operator std::complex<Part>() const noexcept { return {real_, imaginary_}; }

  constexpr Part& real() noexcept { return real_; }
  constexpr Part& imag() noexcept { return imaginary_; }
  constexpr Part real() const noexcept { return real_; }
  constexpr Part imag() const noexcept { return imaginary_; }
  constexpr void real(Part value) noexcept { real_ = value; }
  constexpr void imag(Part value) noexcept { imaginary_ = value; }

  template <std::size_t I>
  constexpr const Part& impl_part() const noexcept {
    static_assert(I < 2, "A complex number has two parts.");
    return I == 0 ? real_ : imaginary_;
  }

  template <class T>
  constexpr complex& operator+=(const T& x) noexcept {
    return *this = *this + x;
  }
  template <class T>
  constexpr complex& operator-=(const T& x) noexcept {
    return *this = *this - x;
  }
  template <class T>
  constexpr complex& operator*=(const T& x) noexcept {
    return *this = *this * x;
  }
  template <class T>
  constexpr complex& operator/=(const T& x) noexcept {
    return *this = *this / x;
  }

private:
  Part real_{};
  Part imaginary_{};
};

namespace Impl {

/// The result of mixing two real types. It does not exist for any other types.
template <class A, class B>
using MixedComplex =
    complex<std::enable_if_t<std::is_arithmetic_v<A> && std::is_arithmetic_v<B>, std::common_type_t<A, B>>>;

template <class T>
using RealOf = std::enable_if_t<std::is_arithmetic_v<T> || is_half<T>,
                                std::conditional_t<std::is_integral_v<T>, double, T>>;

}  // namespace Impl

template <class T>
constexpr complex<T> operator+(const complex<T>& z) noexcept {
  return z;
}
template <class T>
constexpr complex<T> operator-(const complex<T>& z) noexcept {
  return {-z.real(), -z.imag()};
}

template <class A, class B>
constexpr Impl::MixedComplex<A, B> operator+(const complex<A>& a, const complex<B>& b) noexcept {
  return {a.real() + b.real(), a.imag() + b.imag()};
}
template <class A, class B>
constexpr Impl::MixedComplex<A, B> operator-(const complex<A>& a, const complex<B>& b) noexcept {
  return {a.real() - b.real(), a.imag() - b.imag()};
}
template <class A, class B>
constexpr Impl::MixedComplex<A, B> operator*(const complex<A>& a, const complex<B>& b) noexcept {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}
template <class A, class B>
constexpr Impl::MixedComplex<A, B> operator/(const complex<A>& a, const B& b) noexcept {
  return {a.real() / b, a.imag() / b};
}
template <class A, class B>
constexpr Impl::MixedComplex<A, B> operator/(const complex<A>& a, const complex<B>& b) noexcept {
  // Scaling first keeps the square of the divisor from overflowing or vanishing.
  const B scale = (b.real() < 0 ? -b.real() : b.real()) + (b.imag() < 0 ? -b.imag() : b.imag());
  if (scale == 0) return a / scale;
  const complex<B> unit = b / scale;
  return a / scale * complex<B>(unit.real(), -unit.imag()) /
         (unit.real() * unit.real() + unit.imag() * unit.imag());
}

template <class A, class B>
constexpr Impl::MixedComplex<A, B> operator+(const complex<A>& a, const B& b) noexcept {
  return {a.real() + b, a.imag()};
}
template <class A, class B>
constexpr Impl::MixedComplex<A, B> operator-(const complex<A>& a, const B& b) noexcept {
  return {a.real() - b, a.imag()};
}
template <class A, class B>
constexpr Impl::MixedComplex<A, B> operator*(const complex<A>& a, const B& b) noexcept {
  return {a.real() * b, a.imag() * b};
}
template <class A, class B>
constexpr Impl::MixedComplex<A, B> operator+(const A& a, const complex<B>& b) noexcept {
  return b + a;
}
template <class A, class B>
constexpr Impl::MixedComplex<A, B> operator-(const A& a, const complex<B>& b) noexcept {
  return -b + a;
}
template <class A, class B>
constexpr Impl::MixedComplex<A, B> operator*(const A& a, const complex<B>& b) noexcept {
  return b * a;
}
template <class A, class B>
constexpr Impl::MixedComplex<A, B> operator/(const A& a, const complex<B>& b) noexcept {
  return Impl::MixedComplex<A, B>(a) / b;
}

template <class A, class B>
constexpr bool operator==(const complex<A>& a, const complex<B>& b) noexcept {
  return a.real() == b.real() && a.imag() == b.imag();
}
template <class A, class B, class = Impl::MixedComplex<A, B>>
constexpr bool operator==(const complex<A>& a, const B& b) noexcept {
  return a.real() == b && a.imag() == 0;
}
template <class A, class B, class = Impl::MixedComplex<A, B>>
constexpr bool operator==(const A& a, const complex<B>& b) noexcept {
  return b.real() == a && b.imag() == 0;
}
template <class A, class B>
constexpr bool operator!=(const complex<A>& a, const complex<B>& b) noexcept {
  return !(a == b);
}
template <class A, class B, class = Impl::MixedComplex<A, B>>
constexpr bool operator!=(const complex<A>& a, const B& b) noexcept {
  return !(a == b);
}
template <class A, class B, class = Impl::MixedComplex<A, B>>
constexpr bool operator!=(const A& a, const complex<B>& b) noexcept {
  return !(b == a);
}

#define KOKKOS_IMPL_MIX_WITH_STD(op)                                                   \
  template <class A, class B>                                                          \
  constexpr auto operator op(const complex<A>& a, const std::complex<B>& b) noexcept { \
    return a op complex<B>(b);                                                         \
  }                                                                                    \
  template <class A, class B>                                                          \
  constexpr auto operator op(const std::complex<A>& a, const complex<B>& b) noexcept { \
    return complex<A>(a) op b;                                                         \
  }
KOKKOS_IMPL_MIX_WITH_STD(+)
KOKKOS_IMPL_MIX_WITH_STD(-)
KOKKOS_IMPL_MIX_WITH_STD(*)
KOKKOS_IMPL_MIX_WITH_STD(/)
KOKKOS_IMPL_MIX_WITH_STD(==)
KOKKOS_IMPL_MIX_WITH_STD(!=)
#undef KOKKOS_IMPL_MIX_WITH_STD

template <std::size_t I, class T>
constexpr const T& get(const complex<T>& z) noexcept {
  return z.template impl_part<I>();
}
template <std::size_t I, class T>
constexpr T& get(complex<T>& z) noexcept {
  return const_cast<T&>(z.template impl_part<I>());
}
template <std::size_t I, class T>
constexpr const T&& get(const complex<T>&& z) noexcept {
  return std::move(Kokkos::get<I>(z));
}
template <std::size_t I, class T>
constexpr T&& get(complex<T>&& z) noexcept {
  return std::move(Kokkos::get<I>(z));
}

template <class T>
constexpr T real(const complex<T>& z) noexcept {
  return z.real();
}
template <class T>
constexpr T imag(const complex<T>& z) noexcept {
  return z.imag();
}
template <class T>
constexpr complex<T> conj(const complex<T>& z) noexcept {
  return {z.real(), -z.imag()};
}
template <class T>
constexpr Impl::RealOf<T> real(T x) noexcept {
  return x;
}
template <class T>
constexpr Impl::RealOf<T> imag(T) noexcept {
  return 0;
}
template <class T>
constexpr complex<Impl::RealOf<T>> conj(T x) noexcept {
  return x;
}
template <class T>
T abs(const complex<T>& z) {
  return std::hypot(z.real(), z.imag());
}
template <class T>
complex<T> polar(const T& radius, const T& angle = T()) {
  return {radius * std::cos(angle), radius * std::sin(angle)};
}
template <class T>
complex<T> exp(const complex<T>& z) {
  return Kokkos::polar(std::exp(z.real()), z.imag());
}
/// It yields to std::exp, where both are found.
template <class Z, class T = typename Z::value_type, Impl::when<std::is_same_v<Z, std::complex<T>>> = 0>
complex<T> exp(const Z& z) {
  return Kokkos::exp(complex<T>(z));
}

#define KOKKOS_IMPL_AS_IN_STD(name)                    \
  template <class T>                                   \
  complex<T> name(const complex<T>& z) {               \
    return std::name(static_cast<std::complex<T>>(z)); \
  }
KOKKOS_IMPL_AS_IN_STD(sqrt)
KOKKOS_IMPL_AS_IN_STD(log)
KOKKOS_IMPL_AS_IN_STD(log10)
KOKKOS_IMPL_AS_IN_STD(sin)
KOKKOS_IMPL_AS_IN_STD(cos)
KOKKOS_IMPL_AS_IN_STD(tan)
KOKKOS_IMPL_AS_IN_STD(sinh)
KOKKOS_IMPL_AS_IN_STD(cosh)
KOKKOS_IMPL_AS_IN_STD(tanh)
KOKKOS_IMPL_AS_IN_STD(asin)
KOKKOS_IMPL_AS_IN_STD(acos)
KOKKOS_IMPL_AS_IN_STD(atan)
KOKKOS_IMPL_AS_IN_STD(asinh)
KOKKOS_IMPL_AS_IN_STD(acosh)
KOKKOS_IMPL_AS_IN_STD(atanh)
#undef KOKKOS_IMPL_AS_IN_STD

template <class A, class B>
Impl::MixedComplex<A, B> pow(const complex<A>& base, const B& exponent) {
  using T = std::common_type_t<A, B>;
  return Kokkos::polar<T>(std::pow(Kokkos::abs(base), static_cast<T>(exponent)),
                          std::atan2(base.imag(), base.real()) * exponent);
}
template <class A, class B>
Impl::MixedComplex<A, B> pow(const complex<A>& base, const complex<B>& exponent) {
  if (base == 0) return {};
  return Kokkos::exp(exponent * Kokkos::log(base));
}
template <class A, class B>
Impl::MixedComplex<A, B> pow(const A& base, const complex<B>& exponent) {
  return Kokkos::pow(Impl::MixedComplex<A, B>(base), exponent);
}

template <class T>
std::ostream& operator<<(std::ostream& stream, const complex<T>& z) {
  return stream << static_cast<std::complex<T>>(z);
}
template <class T>
std::istream& operator>>(std::istream& stream, complex<T>& z) {
  std::complex<T> read;
  stream >> read;
  z = read;
  return stream;
}

template <class T>
struct reduction_identity<complex<T>> {
  static constexpr complex<T> sum() { return {}; }
  static constexpr complex<T> prod() { return {1, 0}; }
};

}  // namespace Kokkos

template <class T>
struct std::tuple_size<Kokkos::complex<T>> : std::integral_constant<std::size_t, 2> {};
template <std::size_t I, class T>
struct std::tuple_element<I, Kokkos::complex<T>> {
  using type = T;
};
