// Which matrices a device can multiply. Every device takes the same.
#pragma once

#include <sycl/ext/oneapi/device_architecture.hpp>
#include <sycl/ext/oneapi/matrix/types.hpp>

#include <spoke/position.hpp>

#include <vector>

namespace sycl::detail {

template <typename Ta, typename Tb, typename Tc, typename Td>
struct check_matrix_types {
  static constexpr bool value = multiplies_into<Ta, Tb, Tc> && multiplies_into<Ta, Tb, Td>;
  static_assert(value,
                "Matrices multiply half into half or float, bfloat16 or precision::tf32 into float, 8-bit "
                "integers into int32_t, and double into double.");
};

}  // namespace sycl::detail

namespace sycl::ext::oneapi::experimental {

namespace matrix {

enum class matrix_type {
  bf16,
  fp16,
  tf32,
  fp32,
  fp64,
  sint8,
  sint16,
  sint32,
  sint64,
  uint8,
  uint16,
  uint32,
  uint64,
};

struct combination {
  std::size_t max_msize, max_nsize, max_ksize;
  std::size_t msize, nsize, ksize;
  matrix_type atype, btype, ctype, dtype;
};

template <architecture, typename Ta, typename Tb, typename Tc, typename Td = Tc, std::size_t Rows = 0,
          std::size_t Cols = 0, std::size_t Terms = 0>
struct matrix_params : sycl::detail::check_matrix_types<Ta, Tb, Tc, Td> {
  static constexpr std::size_t M = Rows != 0 ? Rows : std::is_same_v<Ta, double> ? 8 : 16;
  static constexpr std::size_t N = Cols != 0 ? Cols : std::is_same_v<Ta, double> ? 8 : 16;
  static constexpr std::size_t K =
      Terms != 0 ? Terms : spoke::at_most<std::size_t>(32 / sizeof(sycl::detail::matrix_element<Ta>), 16);

  template <typename Group, layout Layout>
  using joint_matrix_a = joint_matrix<Group, Ta, use::a, M, K, Layout>;
  template <typename Group, layout Layout>
  using joint_matrix_b = joint_matrix<Group, Tb, use::b, K, N, Layout>;
  template <typename Group>
  using joint_matrix_c = joint_matrix<Group, Tc, use::accumulator, M, N>;
  template <typename Group>
  using joint_matrix_d = joint_matrix<Group, Td, use::accumulator, M, N>;
};

}  // namespace matrix

namespace info::device {
/// The shapes that suit tensor cores. Others work too.
struct matrix_combinations {
  using return_type = std::vector<matrix::combination>;
  SPOKE_API static return_type query(const spoke::device& subject);
};
}  // namespace info::device

}  // namespace sycl::ext::oneapi::experimental
