// The relational functions.
#pragma once

#include <sycl/builtins/integer.hpp>
#include <sycl/builtins/operands.hpp>

#include <limits>
#include <type_traits>

namespace sycl {
namespace detail::scalar {

template <typename T>
T bitselect(T a, T b, T c) {
  return __builtin_bit_cast(
      T, static_cast<decltype(bits_of(a))>((bits_of(a) & ~bits_of(c)) | (bits_of(b) & bits_of(c))));
}

/// A bool counts by its value, and an integer by its most significant bit.
template <typename T>
bool is_set(T x) {
  if constexpr (std::is_same_v<T, bool>)
    return x;
  else
    return static_cast<signed_bits<sizeof(T)>>(x) < 0;
}

template <typename T>
int count_set(const T& x) {
  int count = 0;
  for (int i = 0; i < element_layout<T>::size; ++i) count += is_set(element_at<element_of<T>>(x, i));
  return count;
}

}  // namespace detail::scalar

/// `test` is about the elements x and y, as floats or doubles. With one argument they are the same.
#define SPOKE_RELATIONAL(name, count, test)                                                                  \
  template <typename... Args, typename V = decltype(detail::float_operands<count>(std::declval<Args>()...))> \
  detail::mask_of<V> name(Args... args) {                                                                    \
    return detail::generate<detail::mask_of<V>>([&](int i) {                                                 \
      using T = detail::element_of<V>;                                                                       \
      const detail::promoted<T> elements[] = {detail::element_at<T>(args, i)...};                            \
      [[maybe_unused]] const auto x = elements[0], y = elements[(count) - 1];                                \
      return detail::mask_element<detail::mask_of<V>>(test);                                                 \
    });                                                                                                      \
  }
SPOKE_RELATIONAL(isequal, 2, x == y)
SPOKE_RELATIONAL(isnotequal, 2, x != y)
SPOKE_RELATIONAL(isgreater, 2, x > y)
SPOKE_RELATIONAL(isgreaterequal, 2, x >= y)
SPOKE_RELATIONAL(isless, 2, x < y)
SPOKE_RELATIONAL(islessequal, 2, x <= y)
SPOKE_RELATIONAL(islessgreater, 2, x<y || x> y)
SPOKE_RELATIONAL(isordered, 2, !__builtin_isunordered(x, y))
SPOKE_RELATIONAL(isunordered, 2, __builtin_isunordered(x, y))
SPOKE_RELATIONAL(isfinite, 1, __builtin_isfinite(x))
SPOKE_RELATIONAL(isinf, 1, __builtin_isinf(x))
SPOKE_RELATIONAL(isnan, 1, __builtin_isnan(x))
SPOKE_RELATIONAL(isnormal, 1,
                 __builtin_isfinite(x) && __builtin_elementwise_abs(x) >= std::numeric_limits<T>::min())
SPOKE_RELATIONAL(signbit, 1, __builtin_signbit(x))
#undef SPOKE_RELATIONAL

SPOKE_BUILTIN(bitselect, number, 3)

template <typename T, detail::when<std::is_integral_v<detail::element_of<T>>> = 0>
std::conditional_t<detail::element_layout<T>::is_vec, int, bool> any(T x) {
  return detail::scalar::count_set(x) != 0;
}
template <typename T, detail::when<std::is_integral_v<detail::element_of<T>>> = 0>
std::conditional_t<detail::element_layout<T>::is_vec, int, bool> all(T x) {
  return detail::scalar::count_set(x) == detail::element_layout<T>::size;
}

template <typename A, typename B, typename C, typename V = detail::if_number<detail::common_operand<2, A, B>>>
V select(A a, B b, C c) {
  return detail::generate<V>([&](int i) {
    const auto condition = detail::element_at<detail::element_of<C>>(c, i);
    const bool second =
        detail::element_layout<C>::is_vec ? detail::scalar::is_set(condition) : static_cast<bool>(condition);
    return second ? detail::element_at<detail::element_of<V>>(b, i)
                  : detail::element_at<detail::element_of<V>>(a, i);
  });
}

}  // namespace sycl
