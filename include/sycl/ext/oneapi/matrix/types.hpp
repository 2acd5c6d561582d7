// The vocabulary of sycl_ext_oneapi_matrix, and what its two forms share.
#pragma once

#include <sycl/ext/oneapi/bfloat16.hpp>
#include <sycl/half.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace sycl::ext::oneapi::experimental::matrix {

enum class use { a, b, accumulator };

/// In the packed layout, each 32 bits hold one column of as many neighbouring rows as fit.
enum class layout { row_major, col_major, ext_intel_packed, dynamic };

namespace precision {
class tf32;
}

template <typename Group, typename T, use Use, std::size_t Rows, std::size_t Cols,
          layout Layout = layout::dynamic>
struct joint_matrix;

}  // namespace sycl::ext::oneapi::experimental::matrix

namespace sycl::detail {

namespace matrices = ext::oneapi::experimental::matrix;

template <typename T>
using matrix_element = std::conditional_t<std::is_same_v<T, matrices::precision::tf32>, float, T>;

template <typename T>
inline constexpr bool is_byte_factor = std::is_same_v<T, std::int8_t> || std::is_same_v<T, std::uint8_t>;

/// Whether products of `A` and `B` can be added to a `Sum`.
template <typename A, typename B, typename Sum>
inline constexpr bool multiplies_into =
    is_byte_factor<A>           ? is_byte_factor<B> && std::is_same_v<Sum, std::int32_t>
    : !std::is_same_v<A, B>     ? false
    : std::is_same_v<A, double> ? std::is_same_v<Sum, double>
    : std::is_same_v<A, half> ? std::is_same_v<Sum, float> || std::is_same_v<Sum, half>
                              : std::is_same_v<Sum, float> && (std::is_same_v<A, ext::oneapi::bfloat16> ||
                                                               std::is_same_v<A, matrices::precision::tf32>);

/// A matrix in memory.
template <typename T>
struct matrix_memory {
  T* start;
  std::size_t stride;
  matrices::layout order;

  T& operator()(unsigned row, unsigned column) const {
    constexpr unsigned packed = sizeof(T) < 4 ? 4 / sizeof(T) : 1;
    if (order == matrices::layout::row_major) return start[row * stride + column];
    if (order == matrices::layout::col_major) return start[column * stride + row];
    return start[row / packed * stride + column * packed + row % packed];
  }
};

/// One work-item's part of a matrix. The width of a sub-group is not known yet, so this has room for the
/// whole. Slots that a form never names take no registers.
template <typename T, matrices::use Use, unsigned Rows, unsigned Columns>
struct matrix_share {
  using type = T;
  using element = matrix_element<T>;
  static constexpr matrices::use use = Use;
  static constexpr unsigned rows = Rows;
  static constexpr unsigned columns = Columns;

  alignas(8) element slots[Rows * Columns < 4 ? 4 : Rows * Columns];
};

}  // namespace sycl::detail
