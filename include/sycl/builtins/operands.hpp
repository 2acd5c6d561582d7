// How a builtin function of scalars becomes one of vecs, swizzles and marrays too.
//
// Each builtin is a single variadic template. That is quick to parse, and it loses every tie in overload
// resolution, so `sqrt(x)` is never ambiguous in a program that uses both the std and the sycl namespace.
#pragma once

#include <sycl/detail/element_traits.hpp>
#include <sycl/half.hpp>
#include <sycl/marray.hpp>
#include <sycl/vec.hpp>

#include <type_traits>
#include <utility>

namespace sycl::detail {

// Picks the number that an enumeration or a class such as id<1> converts to.
short as_number(short);
unsigned short as_number(unsigned short);
int as_number(int);
unsigned as_number(unsigned);
long as_number(long);
unsigned long as_number(unsigned long);
long long as_number(long long);
unsigned long long as_number(unsigned long long);
float as_number(float);
double as_number(double);
void as_number(long double);
void as_number(...);

template <typename T>
auto operand_type() {
  if constexpr (!element_layout<T>::is_scalar || (is_number<T> && !std::is_same_v<T, long double>))
    return owning<T>();
  else if constexpr (std::is_convertible_v<T, half> && !std::is_convertible_v<T, float>)
    return half();
  else
    return decltype(detail::as_number(std::declval<T>()))();
}

/// A scalar adapts to a vec or an marray. Returns void for a pair that does not fit. A half and an integer do
/// not, so that argument-dependent lookup does not take such a call from the user's own `clamp` or `max`.
template <typename A, typename B, typename... Rest>
auto common_operand_type() {
  if constexpr (sizeof...(Rest) > 0)
    return common_operand_type<decltype(common_operand_type<A, B>()), Rest...>();
  else if constexpr (std::is_void_v<A> || std::is_void_v<B> ||
                     (std::is_same_v<A, half> && std::is_integral_v<B>) ||
                     (std::is_integral_v<A> && std::is_same_v<B, half>))
    return;
  else if constexpr (std::is_same_v<A, B> || (!element_layout<A>::is_scalar && element_layout<B>::is_scalar))
    return A();
  else if constexpr (element_layout<A>::is_scalar && !element_layout<B>::is_scalar)
    return B();
  else if constexpr (element_layout<A>::is_scalar)
    return decltype(A() + B())();
}

template <typename First, typename... Rest>
struct common_operand_of {
  using first = decltype(operand_type<First>());
  using type = decltype(common_operand_type<first, first, decltype(operand_type<Rest>())...>());
};

/// The type that the arguments of a builtin are converted to, if there are `Count` of them.
template <int Count, typename... Args>
using common_operand = typename std::enable_if_t<sizeof...(Args) == Count, common_operand_of<Args...>>::type;

template <typename T>
using if_number = std::enable_if_t<is_number<element_of<T>>, T>;
template <typename T>
using if_integer =
    std::enable_if_t<std::is_integral_v<element_of<T>> && !std::is_same_v<element_of<T>, bool>, T>;
/// As in <cmath>, scalar integers are taken as doubles.
template <typename T>
using if_float = std::enable_if_t<is_float<element_of<T>> || std::is_integral_v<T>,
                                  std::conditional_t<std::is_integral_v<T>, double, T>>;

// The same as functions. An alias is expanded in each declaration that names it, and a call only when it is
// used.
template <int Count, typename... Args>
if_number<common_operand<Count, Args...>> number_operands(Args...);
template <int Count, typename... Args>
if_integer<common_operand<Count, Args...>> integer_operands(Args...);
template <int Count, typename... Args>
if_float<common_operand<Count, Args...>> float_operands(Args...);

template <typename T>
using float_operand = decltype(detail::float_operands<1>(std::declval<T>()));

}  // namespace sycl::detail

/// Defines `name` as `scalar_function` of each element of `count` arguments. `kind` is number, integer or
/// float.
#define SPOKE_BUILTIN_AS(name, scalar_function, kind, count)                             \
  template <typename... Args>                                                            \
  auto name(Args... args) -> decltype(::sycl::detail::kind##_operands<count>(args...)) { \
    using namespace ::sycl::detail;                                                      \
    using V = decltype(::sycl::detail::kind##_operands<count>(args...));                 \
    return ::sycl::detail::generate<V>(                                                  \
        [&](int i) { return scalar_function(element_at<element_of<V>>(args, i)...); });  \
  }
#define SPOKE_BUILTIN(name, kind, count) SPOKE_BUILTIN_AS(name, ::sycl::detail::scalar::name, kind, count)
