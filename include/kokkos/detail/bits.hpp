// <bit>, for C++17.
#pragma once

#include <kokkos/detail/utilities.hpp>

#include <limits>

namespace Kokkos {

namespace Impl {
template <class T>
using when_bits =
    when<is_one_of<T, unsigned char, unsigned short, unsigned, unsigned long, unsigned long long>>;
}

template <class To, class From,
          Impl::when<sizeof(To) == sizeof(From) && std::is_trivially_copyable_v<To> &&
                     std::is_trivially_copyable_v<From>> = 0>
constexpr To bit_cast(const From& from) noexcept {
  return __builtin_bit_cast(To, from);
}
template <class T, Impl::when_bits<T> = 0>
constexpr int popcount(T x) noexcept {
  return __builtin_popcountg(x);
}
template <class T, Impl::when_bits<T> = 0>
constexpr int countl_zero(T x) noexcept {
  return __builtin_clzg(x, std::numeric_limits<T>::digits);
}
template <class T, Impl::when_bits<T> = 0>
constexpr int countr_zero(T x) noexcept {
  return __builtin_ctzg(x, std::numeric_limits<T>::digits);
}
template <class T, Impl::when_bits<T> = 0>
constexpr int countl_one(T x) noexcept {
  return Kokkos::countl_zero(static_cast<T>(~x));
}
template <class T, Impl::when_bits<T> = 0>
constexpr int countr_one(T x) noexcept {
  return Kokkos::countr_zero(static_cast<T>(~x));
}
template <class T, Impl::when_bits<T> = 0>
constexpr bool has_single_bit(T x) noexcept {
  return Kokkos::popcount(x) == 1;
}
template <class T, Impl::when_bits<T> = 0>
constexpr int bit_width(T x) noexcept {
  return std::numeric_limits<T>::digits - Kokkos::countl_zero(x);
}
template <class T, Impl::when_bits<T> = 0>
constexpr T bit_floor(T x) noexcept {
  return x == 0 ? 0 : T{1} << (Kokkos::bit_width(x) - 1);
}
template <class T, Impl::when_bits<T> = 0>
constexpr T bit_ceil(T x) noexcept {
  return x <= 1 ? 1 : T{1} << Kokkos::bit_width(static_cast<T>(x - 1));
}
template <class T, Impl::when_bits<T> = 0>
constexpr T rotl(T x, int count) noexcept {
  constexpr unsigned last_bit = std::numeric_limits<T>::digits - 1;
  return x << (count & last_bit) | x >> (-count & last_bit);
}
template <class T, Impl::when_bits<T> = 0>
constexpr T rotr(T x, int count) noexcept {
  return Kokkos::rotl(x, -count);
}
template <class T, Impl::when<std::is_integral_v<T>> = 0>
constexpr T byteswap(T x) noexcept {
  return static_cast<T>(__builtin_bswap64(x) >> (64 - 8 * sizeof(T)));
}

namespace Experimental {

#define KOKKOS_IMPL_BUILTIN(name)                                  \
  template <class... Arguments>                                    \
  constexpr auto name##_builtin(Arguments... arguments) noexcept { \
    return Kokkos::name(arguments...);                             \
  }
KOKKOS_IMPL_BUILTIN(popcount)
KOKKOS_IMPL_BUILTIN(countl_zero)
KOKKOS_IMPL_BUILTIN(countr_zero)
KOKKOS_IMPL_BUILTIN(countl_one)
KOKKOS_IMPL_BUILTIN(countr_one)
KOKKOS_IMPL_BUILTIN(has_single_bit)
KOKKOS_IMPL_BUILTIN(bit_width)
KOKKOS_IMPL_BUILTIN(bit_floor)
KOKKOS_IMPL_BUILTIN(bit_ceil)
KOKKOS_IMPL_BUILTIN(rotl)
KOKKOS_IMPL_BUILTIN(rotr)
KOKKOS_IMPL_BUILTIN(byteswap)
#undef KOKKOS_IMPL_BUILTIN

template <class To, class From>
constexpr auto bit_cast_builtin(const From& from) noexcept -> decltype(Kokkos::bit_cast<To>(from)) {
  return Kokkos::bit_cast<To>(from);
}

}  // namespace Experimental
}  // namespace Kokkos
