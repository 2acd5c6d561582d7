// What range and id share: their storage and their element-wise operators.
#pragma once

#include <cstddef>
#include <type_traits>

namespace sycl {

template <int Dimensions = 1>
class range;
template <int Dimensions = 1>
class id;
template <int Dimensions = 1, bool WithOffset = true>
class item;

namespace detail {

template <bool Condition>
using when = std::enable_if_t<Condition, int>;

/// Lets Spoke construct the classes that users cannot.
struct internal_t {
  explicit internal_t() = default;
};
inline constexpr internal_t internal{};

/// A conversion function to this type converts to `T` if `Condition` holds and is otherwise useless. Unlike a
/// template, it can be followed by a standard conversion, as from size_t to int.
struct no_conversion {};
template <bool Condition, typename T>
using conversion_if = std::conditional_t<Condition, T, no_conversion>;

template <int Dimensions>
class index_array {
  static_assert(Dimensions >= 1 && Dimensions <= 3, "An index space has 1, 2 or 3 dimensions.");

public:
  static constexpr int dimensions = Dimensions;

  constexpr index_array() noexcept = default;
  template <int D = Dimensions, when<D == 1> = 0>
  constexpr index_array(std::size_t dim0) noexcept : values_{dim0} {}
  template <int D = Dimensions, when<D == 2> = 0>
  constexpr index_array(std::size_t dim0, std::size_t dim1) noexcept : values_{dim0, dim1} {}
  template <int D = Dimensions, when<D == 3> = 0>
  constexpr index_array(std::size_t dim0, std::size_t dim1, std::size_t dim2) noexcept
      : values_{dim0, dim1, dim2} {}

  constexpr std::size_t get(int dimension) const noexcept { return values_[dimension]; }
  constexpr std::size_t& operator[](int dimension) noexcept { return values_[dimension]; }
  constexpr std::size_t operator[](int dimension) const noexcept { return values_[dimension]; }

private:
  std::size_t values_[Dimensions] = {};
};

/// An `Index` whose element `d` is `element(d)`. It has no loop, so that kernels need no unrolling.
template <typename Index, typename Element>
constexpr Index make_index(const Element& element) noexcept {
  if constexpr (Index::dimensions == 1)
    return Index(element(0));
  else if constexpr (Index::dimensions == 2)
    return Index(element(0), element(1));
  else
    return Index(element(0), element(1), element(2));
}

/// Asks a position builtin about every dimension. Axis 0 is the last dimension.
template <typename Index, std::size_t (*Builtin)(unsigned) noexcept>
Index from_axes() noexcept {
  if constexpr (Index::dimensions == 1)
    return Index(Builtin(0));
  else if constexpr (Index::dimensions == 2)
    return Index(Builtin(1), Builtin(0));
  else
    return Index(Builtin(2), Builtin(1), Builtin(0));
}

template <int D>
constexpr std::size_t linear_index(const index_array<D>& position, const index_array<D>& extent) noexcept {
  std::size_t linear = position[0];
  if constexpr (D > 1) linear = linear * extent[1] + position[1];
  if constexpr (D > 2) linear = linear * extent[2] + position[2];
  return linear;
}

template <typename T>
inline constexpr bool is_index_scalar = std::is_integral_v<T> || (std::is_enum_v<T> && !__is_scoped_enum(T));

/// A class of the user's, such as one like CUDA's dim3, takes part if it converts to the other operand's
/// type.
template <typename Own, typename Index,
          bool = std::is_class_v<Own> && std::is_convertible_v<const Own&, Index>>
struct converted_result {};
template <typename Own, typename Index>
struct converted_result<Own, Index, true> {
  using type = Index;
};
template <typename L, typename R>
struct mixed_result {};
// clang-format off
template <typename L, int D> struct mixed_result<L, range<D>> : converted_result<L, range<D>> {};
template <typename R, int D> struct mixed_result<range<D>, R> : converted_result<R, range<D>> {};
template <int A, int B> struct mixed_result<range<A>, range<B>> {};
// clang-format on

/// The type of `L op R`. Other pairs are left to the built-in operators, so `id<1> * 0.5f` is a float.
template <typename L, typename R, bool Scalar = is_index_scalar<L> || is_index_scalar<R>>
struct index_result : mixed_result<L, R> {};
// clang-format off
template <int D> struct index_result<range<D>, range<D>, false> { using type = range<D>; };
template <int D> struct index_result<id<D>, id<D>, false> { using type = id<D>; };
template <int D> struct index_result<id<D>, range<D>, false> { using type = id<D>; };
template <int D> struct index_result<range<D>, id<D>, false> { using type = id<D>; };
template <int D, bool O> struct index_result<id<D>, item<D, O>, false> { using type = id<D>; };
template <int D, bool O> struct index_result<item<D, O>, id<D>, false> { using type = id<D>; };
template <int D, typename R> struct index_result<range<D>, R, true> { using type = range<D>; };
template <int D, typename R> struct index_result<id<D>, R, true> { using type = id<D>; };
template <int D, typename L> struct index_result<L, range<D>, true> { using type = range<D>; };
template <int D, typename L> struct index_result<L, id<D>, true> { using type = id<D>; };
// clang-format on

/// The same for && and ||. `i < n` is an id, and only the built-in operator stops before the second half of
/// `i < n && data[i] > 0`.
template <typename L, typename R>
struct logical_result : index_result<L, R> {};
template <>
struct logical_result<id<1>, bool> {};
template <>
struct logical_result<bool, id<1>> {};

template <typename Index, typename T>
constexpr std::size_t index_element(const T& operand, [[maybe_unused]] int dimension) noexcept {
  if constexpr (is_index_scalar<T>)
    return static_cast<std::size_t>(operand);
  else
    return static_cast<const Index&>(operand)[dimension];
}

#define SPOKE_INDEX_BINARY(op, result)                                                                       \
  template <typename L, typename R, typename Index = typename result<L, R>::type>                            \
  constexpr Index operator op(const L& lhs, const R& rhs) noexcept {                                         \
    return make_index<Index>(                                                                                \
        [&](int d) -> std::size_t { return index_element<Index>(lhs, d) op index_element<Index>(rhs, d); }); \
  }
#define SPOKE_INDEX_ARITHMETIC(op)                                                                      \
  SPOKE_INDEX_BINARY(op, index_result)                                                                  \
  template <typename L, typename R = L, when<std::is_same_v<typename index_result<L, R>::type, L>> = 0> \
  constexpr L& operator op## = (L & lhs, const R& rhs) noexcept {                                       \
    return lhs = lhs op rhs;                                                                            \
  }
SPOKE_INDEX_ARITHMETIC(+)
SPOKE_INDEX_ARITHMETIC(-)
SPOKE_INDEX_ARITHMETIC(*)
SPOKE_INDEX_ARITHMETIC(/)
SPOKE_INDEX_ARITHMETIC(%)
SPOKE_INDEX_ARITHMETIC(<<)
SPOKE_INDEX_ARITHMETIC(>>)
SPOKE_INDEX_ARITHMETIC(&)
SPOKE_INDEX_ARITHMETIC(|)
SPOKE_INDEX_ARITHMETIC(^)
SPOKE_INDEX_BINARY(&&, logical_result)
SPOKE_INDEX_BINARY(||, logical_result)
SPOKE_INDEX_BINARY(<, index_result)
SPOKE_INDEX_BINARY(>, index_result)
SPOKE_INDEX_BINARY(<=, index_result)
SPOKE_INDEX_BINARY(>=, index_result)
#undef SPOKE_INDEX_ARITHMETIC
#undef SPOKE_INDEX_BINARY

template <typename L, typename R, typename Index = typename index_result<L, R>::type>
constexpr bool operator==(const L& lhs, const R& rhs) noexcept {
  bool equal = true;
  for (int d = 0; d < Index::dimensions; ++d)
    equal &= index_element<Index>(lhs, d) == index_element<Index>(rhs, d);
  return equal;
}
template <typename L, typename R, typename = typename index_result<L, R>::type>
constexpr bool operator!=(const L& lhs, const R& rhs) noexcept {
  return !(lhs == rhs);
}

template <typename T>
using same_index = typename index_result<T, T>::type;

template <typename T>
constexpr same_index<T> operator+(const T& index) noexcept {
  return index;
}
template <typename T>
constexpr same_index<T> operator-(const T& index) noexcept {
  return 0 - index;
}
template <typename T>
constexpr same_index<T>& operator++(T& index) noexcept {
  return index += 1;
}
template <typename T>
constexpr same_index<T>& operator--(T& index) noexcept {
  return index -= 1;
}
template <typename T>
constexpr same_index<T> operator++(T& index, int) noexcept {
  return ++index - 1;
}
template <typename T>
constexpr same_index<T> operator--(T& index, int) noexcept {
  return --index + 1;
}

}  // namespace detail
}  // namespace sycl
