// Converts one element under a rounding mode.
#pragma once

#include <sycl/detail/element_traits.hpp>

#include <limits>
#include <type_traits>

namespace sycl {

enum class rounding_mode : int { automatic, rte, rtz, rtp, rtn };

namespace detail {

/// The type in which a `T` is computed.
template <typename T>
using promoted =
    std::conditional_t<std::is_same_v<T, half> || std::is_same_v<T, ext::oneapi::bfloat16>, float, T>;

/// The neighbour of `x` that is further from zero, or nearer to it.
template <typename T>
T step_magnitude(T x, bool outwards) {
  using bits = unsigned_bits<sizeof(T)>;
  return __builtin_bit_cast(T, static_cast<bits>(__builtin_bit_cast(bits, x) + (outwards ? 1 : -1)));
}

/// The sign of `nearest - exact`, where the first is the second rounded to a floating-point type.
template <typename To, typename From>
int rounding_direction(To nearest, From exact) {
  const promoted<To> wide = nearest;
  if constexpr (std::is_integral_v<From>) {
    // The largest integers round up to a value that their own type lacks.
    constexpr auto limit = static_cast<promoted<To>>(std::numeric_limits<From>::max() / 2 + 1) * 2;
    if (wide >= limit) return 1;
    if (wide < -limit) return -1;
  }
  const auto back = static_cast<From>(wide);
  return (back > exact) - (back < exact);
}

template <typename To, rounding_mode Mode, typename From>
To convert_element(From x) {
  if constexpr (is_float<promoted<From>> && !is_float<promoted<To>>) {
    promoted<From> whole = x;
    // The conformance suite takes the automatic mode from the source's type, so it does not truncate.
    if constexpr (Mode == rounding_mode::rte || Mode == rounding_mode::automatic)
      whole = __builtin_elementwise_roundeven(whole);
    if constexpr (Mode == rounding_mode::rtp) whole = __builtin_elementwise_ceil(whole);
    if constexpr (Mode == rounding_mode::rtn) whole = __builtin_elementwise_floor(whole);
    return static_cast<To>(whole);
  } else if constexpr (is_float<promoted<To>> && Mode != rounding_mode::automatic &&
                       Mode != rounding_mode::rte) {
    const auto nearest = static_cast<To>(x);
    const bool negative = x < From();
    const int error = rounding_direction(nearest, x);
    const int forbidden = Mode == rounding_mode::rtp || (Mode == rounding_mode::rtz && negative) ? -1 : 1;
    return error == forbidden ? step_magnitude(nearest, (error > 0) == negative) : nearest;
  } else {
    return static_cast<To>(x);
  }
}

}  // namespace detail
}  // namespace sycl
