// The operators of vec, its swizzles and marray, which act on each element. They are found by
// argument-dependent lookup, through a base class.
#pragma once

#include <sycl/detail/element_traits.hpp>

#include <type_traits>
#include <utility>

namespace sycl::detail::elementwise {

/// A template, because an marray would be padded if it had the same empty base as its elements.
template <typename Derived>
struct operand {};

/// Whether an `Other` may be the second operand beside a `T`, which then gives the result its shape.
template <typename T, typename Other>
inline constexpr bool leads =
    !element_layout<T>::is_scalar &&
    (std::is_same_v<owning<T>, owning<Other>> || std::is_convertible_v<const Other&, element_of<T>>);

template <typename L, typename R>
using result = std::enable_if_t<leads<L, R> || leads<R, L>, owning<std::conditional_t<leads<L, R>, L, R>>>;

template <typename T>
element_of<T> an_element();

// The default for `R` serves a list in braces.
#define SPOKE_ELEMENTWISE_ARITHMETIC(op)                                                       \
  template <typename L, typename R, typename V = result<L, R>,                                 \
            typename = decltype(an_element<V>() op an_element<V>())>                           \
  constexpr V operator op(const L& lhs, const R& rhs) {                                        \
    using T = element_of<V>;                                                                   \
    return generate<V>([&](int i) { return element_at<T>(lhs, i) op element_at<T>(rhs, i); }); \
  }                                                                                            \
  template <typename L, typename R = owning<std::decay_t<L>>,                                  \
            typename = std::enable_if_t<leads<std::decay_t<L>, R>>>                            \
  constexpr auto operator op## = (L && lhs, const R& rhs)->decltype(lhs = lhs op rhs) {        \
    return lhs = lhs op rhs;                                                                   \
  }
SPOKE_ELEMENTWISE_ARITHMETIC(+)
SPOKE_ELEMENTWISE_ARITHMETIC(-)
SPOKE_ELEMENTWISE_ARITHMETIC(*)
SPOKE_ELEMENTWISE_ARITHMETIC(/)
SPOKE_ELEMENTWISE_ARITHMETIC(%)
SPOKE_ELEMENTWISE_ARITHMETIC(&)
SPOKE_ELEMENTWISE_ARITHMETIC(|)
SPOKE_ELEMENTWISE_ARITHMETIC(^)
SPOKE_ELEMENTWISE_ARITHMETIC(<<)
SPOKE_ELEMENTWISE_ARITHMETIC(>>)
#undef SPOKE_ELEMENTWISE_ARITHMETIC

#define SPOKE_ELEMENTWISE_TEST(op)                                                                        \
  template <typename L, typename R, typename V = result<L, R>>                                            \
  constexpr mask_of<V> operator op(const L& lhs, const R& rhs) {                                          \
    using T = element_of<V>;                                                                              \
    return generate<mask_of<V>>(                                                                          \
        [&](int i) { return mask_element<mask_of<V>>(element_at<T>(lhs, i) op element_at<T>(rhs, i)); }); \
  }
SPOKE_ELEMENTWISE_TEST(==)
SPOKE_ELEMENTWISE_TEST(!=)
SPOKE_ELEMENTWISE_TEST(<)
SPOKE_ELEMENTWISE_TEST(>)
SPOKE_ELEMENTWISE_TEST(<=)
SPOKE_ELEMENTWISE_TEST(>=)
SPOKE_ELEMENTWISE_TEST(&&)
SPOKE_ELEMENTWISE_TEST(||)
#undef SPOKE_ELEMENTWISE_TEST

template <typename T, typename V = result<T, T>>
constexpr V operator+(const T& x) {
  return x;
}
template <typename T, typename V = result<T, T>>
constexpr V operator-(const T& x) {
  return generate<V>([&](int i) { return -x[i]; });
}
template <typename T, typename V = result<T, T>, typename = decltype(~an_element<V>())>
constexpr V operator~(const T& x) {
  // As in C++, a bool is promoted first, and so gives true.
  using bits = std::conditional_t<std::is_same_v<element_of<V>, bool>, int, element_of<V>>;
  return generate<V>([&](int i) { return ~element_at<bits>(x, i); });
}
template <typename T, typename V = result<T, T>>
constexpr mask_of<V> operator!(const T& x) {
  return x == element_of<V>();
}

template <typename T>
using incremented =
    std::enable_if_t<!element_layout<T>::is_scalar && !std::is_same_v<element_of<T>, bool>, owning<T>>;

#define SPOKE_ELEMENTWISE_STEP(op, assignment)                     \
  template <typename T, typename = incremented<std::decay_t<T>>>   \
  constexpr decltype(auto) operator op(T&& x) {                    \
    return x assignment 1;                                         \
  }                                                                \
  template <typename T, typename V = incremented<std::decay_t<T>>> \
  constexpr V operator op(T&& x, int) {                            \
    const V old = x;                                               \
    x assignment 1;                                                \
    return old;                                                    \
  }
SPOKE_ELEMENTWISE_STEP(++, +=)
SPOKE_ELEMENTWISE_STEP(--, -=)
#undef SPOKE_ELEMENTWISE_STEP

/// How many elements an argument gives to the constructor of `V`: too many, if it is not of a fitting type.
template <typename V, typename Argument>
inline constexpr long long contribution =
    !element_layout<Argument>::is_scalar && element_layout<Argument>::is_vec == element_layout<V>::is_vec &&
            std::is_same_v<element_of<Argument>, element_of<V>>
        ? element_layout<Argument>::size
    : std::is_convertible_v<const Argument&, element_of<V>> ? 1
                                                            : element_layout<V>::size + 1LL;

template <typename V, typename... Arguments>
inline constexpr bool concatenate_to = (contribution<V, Arguments> + ... + 0) == element_layout<V>::size;

template <typename T, typename... Arguments>
constexpr void concatenate(T* elements, const Arguments&... arguments) {
  const auto append = [&](const auto& argument) {
    using Argument = std::decay_t<decltype(argument)>;
    for (int i = 0; i < (is_one_element<T, Argument> ? 1 : element_layout<Argument>::size); ++i)
      *elements++ = element_at<T>(argument, i);
  };
  (append(arguments), ...);
}

}  // namespace sycl::detail::elementwise
