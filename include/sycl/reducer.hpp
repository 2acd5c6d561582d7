#pragma once

#include <sycl/detail/index_array.hpp>
#include <sycl/functional.hpp>

#include <cstddef>
#include <type_traits>

namespace sycl {
namespace detail {

/// An operation with an identity, over partial results that are plain values.
template <typename T, typename Op, bool HasIdentity>
struct monoid {
  using partial = T;

  Op op;
  T neutral;

  partial identity() const { return neutral; }
  static partial lift(const T& x) { return x; }
  static T value_of(const partial& x) { return x; }
  partial operator()(const partial& x, const partial& y) const { return static_cast<T>(op(x, y)); }
};

/// Gives an identity to an operation that lacks one: a partial result may be empty.
template <typename T, typename Op>
struct monoid<T, Op, false> {
  struct partial {
    union {
      char nothing;
      T value;
    };
    bool present = false;

    partial() : nothing() {}
    explicit partial(const T& x) : value(x), present(true) {}
    partial(const partial&) = default;
    /// The union has no assignment of its own if `T` is a std::pair or a std::tuple.
    partial& operator=(const partial& other) {  // NOLINT(bugprone-unhandled-self-assignment)
      __builtin_memmove(static_cast<void*>(this), &other, sizeof other);
      return *this;
    }
  };

  Op op;

  static partial identity() { return {}; }
  static partial lift(const T& x) { return partial(x); }
  static T value_of(const partial& x) { return x.value; }
  partial operator()(const partial& x, const partial& y) const {
    if (x.present && y.present) return partial(static_cast<T>(op(x.value, y.value)));
    return x.present ? x : y;
  }
};

}  // namespace detail

/// A view of a work-item's private partial results.
template <typename T, typename BinaryOperation, int Dimensions, bool HasIdentity>
class reducer {
  using monoid = detail::monoid<T, BinaryOperation, HasIdentity>;

  template <template <typename> class Family, int D>
  static constexpr bool combines_with = D == 0 && detail::is_operation<Family, BinaryOperation>;
  static constexpr bool is_integer = std::is_integral_v<detail::element_of<T>>;

public:
  using value_type = T;
  using binary_operation = BinaryOperation;
  static constexpr int dimensions = Dimensions;

  reducer(const monoid& operation, typename monoid::partial* partials)
      : operation_(operation), partials_(partials) {}
  reducer(const reducer&) = delete;
  reducer& operator=(const reducer&) = delete;

  template <int D = Dimensions, detail::when<D == 0> = 0>
  reducer& combine(const T& partial) {
    *partials_ = operation_(*partials_, monoid::lift(partial));
    return *this;
  }

  template <int D = Dimensions, detail::when<D == 1> = 0>
  reducer<T, BinaryOperation, 0, HasIdentity> operator[](std::size_t index) {
    return {operation_, partials_ + index};
  }

  template <bool Known = HasIdentity, detail::when<Known> = 0>
  T identity() const {
    return operation_.identity();
  }

  // Members, not friends, so that they apply to the temporary that a subscript returns.
#define SPOKE_REDUCER_SHORTHAND(op, family, condition)                                     \
  template <int D = Dimensions, detail::when<combines_with<family, D> && (condition)> = 0> \
  reducer& operator op(const T& partial) {                                                 \
    return combine(partial);                                                               \
  }
  SPOKE_REDUCER_SHORTHAND(+=, plus, true)
  SPOKE_REDUCER_SHORTHAND(*=, multiplies, true)
  SPOKE_REDUCER_SHORTHAND(&=, bit_and, is_integer)
  SPOKE_REDUCER_SHORTHAND(|=, bit_or, is_integer)
  SPOKE_REDUCER_SHORTHAND(^=, bit_xor, is_integer)
#undef SPOKE_REDUCER_SHORTHAND

  template <int D = Dimensions,
            detail::when<combines_with<plus, D> && is_integer && !std::is_same_v<T, bool>> = 0>
  reducer& operator++() {
    return combine(T(1));
  }
  template <int D = Dimensions,
            detail::when<combines_with<plus, D> && is_integer && !std::is_same_v<T, bool>> = 0>
  void operator++(int) {
    ++*this;
  }

private:
  const monoid& operation_;
  typename monoid::partial* partials_;
};

}  // namespace sycl
