// What generic code asks about scalars, vectors, swizzles and marrays.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace sycl {

class half;
template <typename DataT, int NumElements>
class vec;
template <typename DataT, std::size_t NumElements>
class marray;

namespace ext::oneapi {
class bfloat16;
}

namespace detail {

template <typename Vec, int... Indexes>
class swizzled_vec;

template <typename T>
inline constexpr bool is_float = std::is_floating_point_v<T> || std::is_same_v<T, half>;
template <typename T>
inline constexpr bool is_number = std::is_arithmetic_v<T> || std::is_same_v<T, half>;

/// A scalar is its own element. `with<U>` is the type of the same kind and size whose elements are `U`.
template <typename T>
struct element_layout {
  using element = T;
  template <typename U>
  using with = U;
  static constexpr int size = 1;
  static constexpr bool is_scalar = true;
  static constexpr bool is_vec = false;
};

template <typename T, int N>
struct element_layout<vec<T, N>> {
  using element = T;
  template <typename U>
  using with = vec<U, N>;
  static constexpr int size = N;
  static constexpr bool is_scalar = false;
  static constexpr bool is_vec = true;
};

template <typename Vec, int... Indexes>
struct element_layout<swizzled_vec<Vec, Indexes...>>
    : element_layout<vec<typename Vec::element_type, sizeof...(Indexes)>> {};

template <typename T, std::size_t N>
struct element_layout<marray<T, N>> {
  using element = T;
  template <typename U>
  using with = marray<U, N>;
  static constexpr int size = N;
  static constexpr bool is_scalar = false;
  static constexpr bool is_vec = false;
};

template <typename T>
using element_of = typename element_layout<T>::element;

template <typename T, typename U>
using with_element = typename element_layout<T>::template with<U>;

/// The type that holds the value of a `T`: for a swizzle its vec, and otherwise itself.
template <typename T>
using owning = with_element<T, element_of<T>>;

template <std::size_t Bytes>
using signed_bits = std::conditional_t<Bytes <= 2, std::conditional_t<Bytes == 1, std::int8_t, std::int16_t>,
                                       std::conditional_t<Bytes == 4, std::int32_t, std::int64_t>>;
template <std::size_t Bytes>
using unsigned_bits = std::make_unsigned_t<signed_bits<Bytes>>;

/// The result of comparing two `T`. A vec answers with integers as wide as its elements, where true is -1.
template <typename T>
using mask_of =
    with_element<T, std::conditional_t<element_layout<T>::is_vec, signed_bits<sizeof(element_of<T>)>, bool>>;

template <typename Mask>
constexpr element_of<Mask> mask_element(bool truth) noexcept {
  return static_cast<element_of<Mask>>(truth ? -1 : 0);
}

/// Whether a `T` is taken whole as an `Element`: a scalar always is, and so is a vec beside an marray of
/// vecs.
template <typename Element, typename T>
inline constexpr bool is_one_element =
    element_layout<T>::is_scalar || (std::is_class_v<Element> && !std::is_same_v<element_of<T>, Element> &&
                                     std::is_convertible_v<const T&, Element>);

/// Element `i` of an operand, as an `Element`. A scalar, or a single element, stands for all of them.
template <typename Element, typename T>
constexpr Element element_at(const T& operand, [[maybe_unused]] int i) {
  if constexpr (is_one_element<Element, T>)
    return static_cast<Element>(operand);
  else
    return static_cast<Element>(operand[element_layout<T>::size == 1 ? 0 : i]);
}

/// A parameter of this type plays no part in deducing `T`.
template <typename T>
using not_deduced = std::enable_if_t<true, T>;

/// The `Result` whose element `i` is `element(i)`.
template <typename Result, typename Function>
constexpr Result generate(const Function& element) {
  if constexpr (element_layout<Result>::is_scalar) {
    return static_cast<Result>(element(0));
  } else {
    Result result{};
    // Unrolled, the elements stay in registers.
#pragma unroll 16
    for (int i = 0; i < element_layout<Result>::size; ++i)
      result[i] = static_cast<element_of<Result>>(element(i));
    return result;
  }
}

}  // namespace detail
}  // namespace sycl
