// sycl_ext_oneapi_bfloat16: the upper half of a float.
#pragma once

#include <cstdint>
#include <type_traits>

namespace sycl::ext::oneapi {

/// Arithmetic between two of these gives another. Everything else goes through the conversion to float.
class bfloat16 {
  template <typename L, typename R>
  using result = std::enable_if_t<std::is_same_v<L, bfloat16> && std::is_same_v<R, bfloat16>, bfloat16>;

public:
  bfloat16() = default;
  template <typename T, typename = std::enable_if_t<std::is_convertible_v<const T&, float>>>
  constexpr bfloat16(const T& x) noexcept : bits_(rounded(static_cast<float>(x))) {}

  constexpr operator float() const noexcept { return __builtin_bit_cast(float, std::uint32_t{bits_} << 16); }

#define SPOKE_BFLOAT16_ARITHMETIC(op)                                \
  template <typename L, typename R>                                  \
  friend constexpr result<L, R> operator op(L lhs, R rhs) noexcept { \
    return float(lhs) op float(rhs);                                 \
  }                                                                  \
  constexpr bfloat16& operator op## = (float rhs) noexcept {         \
    return *this = static_cast<float>(*this) op rhs;                 \
  }
  SPOKE_BFLOAT16_ARITHMETIC(+)
  SPOKE_BFLOAT16_ARITHMETIC(-)
  SPOKE_BFLOAT16_ARITHMETIC(*)
  SPOKE_BFLOAT16_ARITHMETIC(/)
#undef SPOKE_BFLOAT16_ARITHMETIC

  constexpr bfloat16 operator-() const noexcept { return -static_cast<float>(*this); }
  constexpr bfloat16& operator++() noexcept { return *this += 1; }
  constexpr bfloat16& operator--() noexcept { return *this -= 1; }
  constexpr bfloat16 operator++(int) noexcept { return replace_with(*this + 1); }
  constexpr bfloat16 operator--(int) noexcept { return replace_with(*this - 1); }

private:
  /// To nearest, and a tie to even. Rounding a NaN could carry it into infinity.
  static constexpr std::uint16_t rounded(float x) noexcept {
    const auto bits = __builtin_bit_cast(std::uint32_t, x);
    return static_cast<std::uint16_t>(
        (__builtin_isnan(x) ? bits | 0x400000 : bits + 0x7fff + (bits >> 16 & 1)) >> 16);
  }

  constexpr bfloat16 replace_with(bfloat16 next) noexcept {
    const bfloat16 old = *this;
    *this = next;
    return old;
  }

  std::uint16_t bits_;
};

}  // namespace sycl::ext::oneapi
