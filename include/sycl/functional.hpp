// Function objects and their known identities.
#pragma once

#include <sycl/detail/element_traits.hpp>

#include <functional>
#include <limits>
#include <type_traits>

namespace sycl {

// These are the standard ones, so programs may use either spelling, or both namespaces at once.
using std::bit_and;
using std::bit_or;
using std::bit_xor;
using std::multiplies;
using std::plus;

namespace detail {

/// The smaller of each pair of elements, or with `Larger` the larger. A tie gives the first.
template <bool Larger, typename T, typename U>
constexpr auto extreme(const T& x, const U& y) {
  if constexpr (element_layout<T>::is_scalar) {
    return (Larger ? x < y : y < x) ? y : x;
  } else {
    return generate<owning<T>>([&](int i) { return extreme<Larger>(x[i], y[i]); });
  }
}

}  // namespace detail

#define SPOKE_FUNCTION_OBJECT(name, expression)                                 \
  template <typename T = void>                                                  \
  struct name {                                                                 \
    constexpr T operator()(const T& x, const T& y) const { return expression; } \
  };                                                                            \
  template <>                                                                   \
  struct name<void> {                                                           \
    using is_transparent = void;                                                \
    template <typename T, typename U>                                           \
    constexpr auto operator()(const T& x, const U& y) const {                   \
      return expression;                                                        \
    }                                                                           \
  };
SPOKE_FUNCTION_OBJECT(logical_and, (x && y))
SPOKE_FUNCTION_OBJECT(logical_or, (x || y))
SPOKE_FUNCTION_OBJECT(minimum, detail::extreme<false>(x, y))
SPOKE_FUNCTION_OBJECT(maximum, detail::extreme<true>(x, y))
#undef SPOKE_FUNCTION_OBJECT

namespace detail {

template <template <typename> class Family, typename Op>
inline constexpr bool is_operation = false;
template <template <typename> class Family, typename T>
inline constexpr bool is_operation<Family, Family<T>> = true;

template <typename T, typename = void>
inline constexpr bool is_complex = false;
template <typename T>
inline constexpr bool is_complex<T, std::void_t<decltype(std::declval<const T&>().imag())>> = true;

/// Returns void if there is no known identity.
template <typename Op, typename T>
constexpr auto identity_element() {
  constexpr bool number = is_number<T>;
  constexpr bool integer = std::is_integral_v<T>;
  constexpr bool boolean = std::is_same_v<T, bool>;
  if constexpr ((is_operation<plus, Op> && (number || is_complex<T>)) ||
                ((is_operation<bit_or, Op> || is_operation<bit_xor, Op>) && integer) ||
                ((is_operation<logical_or, Op> || is_operation<std::logical_or, Op>) && boolean))
    return T(0);
  else if constexpr ((is_operation<multiplies, Op> && (number || is_complex<T>)) ||
                     ((is_operation<logical_and, Op> || is_operation<std::logical_and, Op>) && boolean))
    return T(1);
  else if constexpr (is_operation<bit_and, Op> && integer)
    return T(-1);
  else if constexpr (is_operation<minimum, Op> && number)
    return integer ? std::numeric_limits<T>::max() : std::numeric_limits<T>::infinity();
  else if constexpr (is_operation<maximum, Op> && integer)
    return std::numeric_limits<T>::lowest();
  else if constexpr (is_operation<maximum, Op> && number)
    return -std::numeric_limits<T>::infinity();
}

template <typename Op, typename T>
inline constexpr bool has_identity_element = !std::is_void_v<decltype(identity_element<Op, element_of<T>>())>;

template <typename Op, typename T, bool = has_identity_element<Op, T>>
struct identity_value {};
template <typename Op, typename T>
struct identity_value<Op, T, true> {
  static constexpr T value = T(identity_element<Op, element_of<T>>());
};

}  // namespace detail

template <typename BinaryOperation, typename AccumulatorT>
struct has_known_identity
    : std::bool_constant<
          detail::has_identity_element<std::remove_cv_t<BinaryOperation>, std::remove_cv_t<AccumulatorT>>> {};
template <typename BinaryOperation, typename AccumulatorT>
inline constexpr bool has_known_identity_v = has_known_identity<BinaryOperation, AccumulatorT>::value;

template <typename BinaryOperation, typename AccumulatorT>
struct known_identity
    : detail::identity_value<std::remove_cv_t<BinaryOperation>, std::remove_cv_t<AccumulatorT>> {};
template <typename BinaryOperation, typename AccumulatorT>
inline constexpr AccumulatorT known_identity_v = known_identity<BinaryOperation, AccumulatorT>::value;

}  // namespace sycl
