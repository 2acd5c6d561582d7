#pragma once

#include <sycl/detail/element_traits.hpp>

#include <cstddef>
#include <functional>
#include <iosfwd>
#include <limits>
#include <type_traits>

namespace sycl {

/// IEEE binary16. Arithmetic with another half or an integer gives a half, and only the result has to
/// fit one. Everything else, comparisons included, goes through the conversion to float.
class half {
  template <typename L, typename R>
  using result = std::enable_if_t<(std::is_same_v<L, half> || std::is_integral_v<L>) &&
                                      (std::is_same_v<R, half> || std::is_integral_v<R>),
                                  half>;

public:
  half() = default;
  constexpr half(float x) noexcept : value_(static_cast<_Float16>(x)) {}
  template <typename T, typename = std::enable_if_t<std::is_arithmetic_v<T> || std::is_same_v<T, _Float16> ||
                                                    std::is_same_v<T, ext::oneapi::bfloat16>>>
  constexpr half(T x) noexcept : value_(static_cast<_Float16>(x)) {}

  constexpr operator float() const noexcept { return static_cast<float>(value_); }

#define SPOKE_HALF_ARITHMETIC(op)                                      \
  template <typename L, typename R>                                    \
  friend constexpr result<L, R> operator op(L lhs, R rhs) noexcept {   \
    if constexpr (std::is_same_v<L, R>)                                \
      return half(half(lhs).value_ op half(rhs).value_);               \
    else                                                               \
      return half(static_cast<float>(lhs) op static_cast<float>(rhs)); \
  }                                                                    \
  template <typename R>                                                \
  constexpr half& operator op## = (const R& rhs) noexcept {            \
    return *this = half(*this op rhs);                                 \
  }
  SPOKE_HALF_ARITHMETIC(+)
  SPOKE_HALF_ARITHMETIC(-)
  SPOKE_HALF_ARITHMETIC(*)
  SPOKE_HALF_ARITHMETIC(/)
#undef SPOKE_HALF_ARITHMETIC

  constexpr half operator+() const noexcept { return *this; }
  constexpr half operator-() const noexcept { return -value_; }
  constexpr half& operator++() noexcept { return *this += 1; }
  constexpr half& operator--() noexcept { return *this -= 1; }
  constexpr half operator++(int) noexcept {
    const half old = *this;
    ++*this;
    return old;
  }
  constexpr half operator--(int) noexcept {
    const half old = *this;
    --*this;
    return old;
  }

  template <typename Char, typename Traits>
  friend std::basic_istream<Char, Traits>& operator>>(std::basic_istream<Char, Traits>& in, half& x) {
    float read = 0;
    in >> read;
    x = read;
    return in;
  }

private:
  _Float16 value_;
};

}  // namespace sycl

template <>
struct std::hash<sycl::half> {
  std::size_t operator()(sycl::half x) const noexcept { return std::hash<float>()(x); }
};

/// What is not listed is as for float.
template <>
struct std::numeric_limits<sycl::half> : std::numeric_limits<float> {
  static constexpr int digits = 11;
  static constexpr int digits10 = 3;
  static constexpr int max_digits10 = 5;
  static constexpr int min_exponent = -13;
  static constexpr int min_exponent10 = -4;
  static constexpr int max_exponent = 16;
  static constexpr int max_exponent10 = 4;

  static constexpr sycl::half min() noexcept { return 0x1p-14F; }
  static constexpr sycl::half max() noexcept { return 65504.0F; }
  static constexpr sycl::half lowest() noexcept { return -65504.0F; }
  static constexpr sycl::half epsilon() noexcept { return 0x1p-10F; }
  static constexpr sycl::half round_error() noexcept { return 0.5F; }
  static constexpr sycl::half infinity() noexcept { return __builtin_inff16(); }
  static constexpr sycl::half quiet_NaN() noexcept { return __builtin_nanf16(""); }
  static constexpr sycl::half signaling_NaN() noexcept { return __builtin_nansf16(""); }
  static constexpr sycl::half denorm_min() noexcept { return 0x1p-24F; }
};
