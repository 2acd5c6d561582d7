// basic_simd and basic_simd_mask: short arrays whose operators work on each element.
#pragma once

#include <kokkos/Kokkos_Core.hpp>

namespace Kokkos {
namespace Impl {

template <int N>
struct SimdWidth {
  static constexpr std::integral_constant<int, N> size{};
};

/// Whether every value of `From` is one of `To`.
template <class To, class From>
inline constexpr bool holds_every = std::numeric_limits<To>::digits >= std::numeric_limits<From>::digits &&
                                    (std::is_floating_point_v<To> || std::is_integral_v<From>) &&
                                    (std::is_signed_v<To> || std::is_unsigned_v<From>);

template <class T, class Abi>
class Lanes {
public:
  using value_type = T;
  using reference = T&;
  using abi_type = Abi;
  static constexpr auto size = Abi::size;

  Lanes() = default;
  /// The function takes the lane as a std::integral_constant.
  template <class Generator, when<std::is_invocable_r_v<T, Generator, std::integral_constant<int, 0>>> = 0>
  explicit constexpr Lanes(Generator&& generator)
      : Lanes(generator, std::make_integer_sequence<int, size>()) {}

  constexpr T& operator[](std::size_t lane) { return values_[lane]; }
  constexpr T operator[](std::size_t lane) const { return values_[lane]; }

private:
  template <class Generator, int... Lane>
  constexpr Lanes(Generator& generator, std::integer_sequence<int, Lane...>)
      : values_{static_cast<T>(generator(std::integral_constant<int, Lane>()))...} {}

  T values_[size];
};

}  // namespace Impl

namespace Experimental {

using simd_size_t = int;

namespace simd_abi {
template <int N>
using fixed_size = Impl::SimdWidth<N>;
using scalar = fixed_size<1>;
template <class T>
using native = scalar;
template <class Space>
using ForSpace = scalar;
}  // namespace simd_abi

template <class... Flags>
struct simd_flags {};
struct simd_alignment_vector_aligned {};
using element_aligned_tag = simd_flags<>;
using vector_aligned_tag = simd_flags<simd_alignment_vector_aligned>;
inline constexpr element_aligned_tag simd_flag_default{};
inline constexpr vector_aligned_tag simd_flag_aligned{};

template <class T, class Abi>
class basic_simd;

#define KOKKOS_IMPL_SIMD_UNARY(Self, op, as)                \
  constexpr Self operator op() const {                      \
    return Self([&](int lane) { return as(*this)[lane]; }); \
  }
#define KOKKOS_IMPL_SIMD_BINARY(Result, Self, op)                     \
  friend constexpr Result operator op(const Self& a, const Self& b) { \
    return Result([&](int lane) { return a[lane] op b[lane]; });      \
  }
#define KOKKOS_IMPL_SIMD_ASSIGNING(Self, op) \
  KOKKOS_IMPL_SIMD_BINARY(Self, Self, op)    \
  friend constexpr Self& operator op## = (Self & a, const Self& b) { return a = a op b; }
#define KOKKOS_IMPL_SIMD_COMMON(Mask, Self) \
  KOKKOS_IMPL_SIMD_BINARY(Mask, Self, ==)   \
  KOKKOS_IMPL_SIMD_BINARY(Mask, Self, !=)   \
  KOKKOS_IMPL_SIMD_BINARY(Mask, Self, <)    \
  KOKKOS_IMPL_SIMD_BINARY(Mask, Self, <=)   \
  KOKKOS_IMPL_SIMD_BINARY(Mask, Self, >)    \
  KOKKOS_IMPL_SIMD_BINARY(Mask, Self, >=)   \
  KOKKOS_IMPL_SIMD_ASSIGNING(Self, &)       \
  KOKKOS_IMPL_SIMD_ASSIGNING(Self, |)       \
  KOKKOS_IMPL_SIMD_ASSIGNING(Self, ^)

template <class T, class Abi>
class basic_simd_mask : public Impl::Lanes<bool, Abi> {
public:
  using simd_type = basic_simd<T, Abi>;
  using Impl::Lanes<bool, Abi>::Lanes;

  basic_simd_mask() = default;
  explicit constexpr basic_simd_mask(bool value) : basic_simd_mask([&](int) { return value; }) {}
  template <class U>
  constexpr basic_simd_mask(const basic_simd_mask<U, Abi>& other)
      : basic_simd_mask([&](int lane) { return other[lane]; }) {}

  KOKKOS_IMPL_SIMD_UNARY(basic_simd_mask, !, !)
  KOKKOS_IMPL_SIMD_UNARY(basic_simd_mask, ~, !)
  KOKKOS_IMPL_SIMD_BINARY(basic_simd_mask, basic_simd_mask, &&)
  KOKKOS_IMPL_SIMD_BINARY(basic_simd_mask, basic_simd_mask, ||)
  KOKKOS_IMPL_SIMD_COMMON(basic_simd_mask, basic_simd_mask)
};

template <class T, class Abi>
class basic_simd : public Impl::Lanes<T, Abi> {
public:
  using mask_type = basic_simd_mask<T, Abi>;
  using Impl::Lanes<T, Abi>::Lanes;

  basic_simd() = default;
  template <class U, Impl::when<std::is_convertible_v<U, T>> = 0>
  constexpr basic_simd(const U& value) : basic_simd([&](int) { return value; }) {}
  template <class U>
  KOKKOS_IMPL_EXPLICIT(!Impl::holds_every<T, U>)
  constexpr basic_simd(const basic_simd<U, Abi>& other) : basic_simd([&](int lane) { return other[lane]; }) {}
  template <class... Flags>
  constexpr basic_simd(const T* from, simd_flags<Flags...>)
      : basic_simd([&](int lane) { return from[lane]; }) {}
  /// Lanes outside the mask are 0.
  template <class... Flags>
  constexpr basic_simd(const T* from, const mask_type& mask, simd_flags<Flags...>)
      : basic_simd([&](int lane) { return mask[lane] ? from[lane] : T(); }) {}

  template <class Flags>
  void copy_from(const T* from, Flags flags) {
    *this = basic_simd(from, flags);
  }
  template <class Flags>
  void copy_to(T* to, Flags) const {
    for (int lane = 0; lane < Abi::size; ++lane) to[lane] = (*this)[lane];
  }

  KOKKOS_IMPL_SIMD_UNARY(basic_simd, -, -)
  KOKKOS_IMPL_SIMD_UNARY(basic_simd, ~, ~)
  KOKKOS_IMPL_SIMD_ASSIGNING(basic_simd, +)
  KOKKOS_IMPL_SIMD_ASSIGNING(basic_simd, -)
  KOKKOS_IMPL_SIMD_ASSIGNING(basic_simd, *)
  KOKKOS_IMPL_SIMD_ASSIGNING(basic_simd, /)
  KOKKOS_IMPL_SIMD_ASSIGNING(basic_simd, <<)
  KOKKOS_IMPL_SIMD_ASSIGNING(basic_simd, >>)
  KOKKOS_IMPL_SIMD_COMMON(mask_type, basic_simd)
};

#undef KOKKOS_IMPL_SIMD_COMMON
#undef KOKKOS_IMPL_SIMD_ASSIGNING
#undef KOKKOS_IMPL_SIMD_BINARY
#undef KOKKOS_IMPL_SIMD_UNARY

template <class T, int N = 0>
using simd = basic_simd<T, simd_abi::fixed_size<N == 0 ? 1 : N>>;
template <class T, int N = 0>
using simd_mask = typename simd<T, N>::mask_type;
template <class T>
using native_simd = simd<T>;
template <class T>
using native_simd_mask = simd_mask<T>;

}  // namespace Experimental

template <class T, class Abi>
struct reduction_identity<Experimental::basic_simd<T, Abi>> : reduction_identity<T> {};

}  // namespace Kokkos
