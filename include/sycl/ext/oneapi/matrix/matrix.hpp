// sycl_ext_oneapi_matrix, with the packed layout, stores and coordinates of sycl_ext_intel_matrix.
#pragma once

#include <sycl/ext/oneapi/matrix/in_columns.hpp>
#include <sycl/ext/oneapi/matrix/in_tiles.hpp>
#include <sycl/ext/oneapi/matrix/query.hpp>
#include <sycl/ext/oneapi/matrix/tensor_cores.hpp>
#include <sycl/multi_ptr.hpp>
#include <sycl/sub_group.hpp>

namespace sycl::detail {

/// How a kind of group holds matrices.
template <typename Group>
struct matrix_forms {
  static_assert(std::is_same_v<Group, sub_group>, "A joint_matrix belongs to a sycl::sub_group.");

  template <typename Function>
  static void choose(const Function& with_form) {
    if (tensor_cores::are_present())
      with_form(matrices_in_tiles<tensor_cores>());
    else
      with_form(matrices_in_columns());
  }
};

template <typename Group, typename Share, typename T>
void load_matrix(Share& share, T* start, std::size_t stride, matrices::layout order) {
  static_assert(std::is_same_v<std::remove_const_t<T>, typename Share::element>,
                "A joint_matrix is loaded from elements of its own type, or from floats for tf32.");
  matrix_forms<Group>::choose([&](auto form) { form.load(share, matrix_memory<T>{start, stride, order}); });
}

template <typename Group, typename Share, typename T>
void store_matrix(const Share& share, T* start, std::size_t stride, matrices::layout order) {
  static_assert(std::is_same_v<T, typename Share::element>,
                "A joint_matrix is stored to elements of its own type. Convert it with joint_matrix_copy.");
  // A program cannot tell which work-item touches an element, so the store is ordered with them all.
  spoke::sub_group_collectives::barrier();
  matrix_forms<Group>::choose([&](auto form) { form.store(share, matrix_memory<T>{start, stride, order}); });
  spoke::sub_group_collectives::barrier();
}

template <typename Group, typename Share, typename Visit>
void visit_matrix(const Share& share, const Visit& visit) {
  matrix_forms<Group>::choose([&](auto form) { form.each(share, visit); });
}

}  // namespace sycl::detail

namespace sycl::ext::oneapi::experimental::matrix {

template <typename Group, typename T, use Use, std::size_t Rows, std::size_t Cols, layout Layout>
struct joint_matrix {
  static_assert((Use == use::accumulator) == (Layout == layout::dynamic),
                "A factor needs layout::row_major or layout::col_major. An accumulator takes no layout.");
  static_assert(Rows >= 1 && Rows <= 64 && Cols >= 1 && Cols <= 64,
                "A joint_matrix has from 1 to 64 rows and columns. Use several for more.");

  joint_matrix() {
    if (spoke::lane_count() != __spoke_sub_group_width()) {
      __builtin_printf(
          "A joint_matrix needs whole sub-groups. Make the work-group's size a multiple of %u, or ask for "
          "another reqd_sub_group_size.\n",
          __spoke_sub_group_width());
      __builtin_abort();
    }
    sycl::detail::matrix_forms<Group>::choose([&](auto form) { form.clear(share); });
  }

  sycl::detail::matrix_share<T, Use, Rows, Cols> share;
};

template <typename Group, typename T, std::size_t Rows, std::size_t Cols, typename Element,
          access::address_space Space, access::decorated Decorated>
void joint_matrix_load(Group /*group*/, joint_matrix<Group, T, use::accumulator, Rows, Cols>& matrix,
                       multi_ptr<Element, Space, Decorated> from, std::size_t stride, layout order) {
  sycl::detail::load_matrix<Group>(matrix.share, from.get(), stride, order);
}

template <typename Group, typename T, use Use, std::size_t Rows, std::size_t Cols, layout Layout,
          typename Element, access::address_space Space, access::decorated Decorated>
void joint_matrix_load(Group /*group*/, joint_matrix<Group, T, Use, Rows, Cols, Layout>& matrix,
                       multi_ptr<Element, Space, Decorated> from, std::size_t stride) {
  static_assert(Use != use::accumulator, "To load an accumulator, give the layout after the stride.");
  sycl::detail::load_matrix<Group>(matrix.share, from.get(), stride, Layout);
}

template <typename Group, typename T, std::size_t Rows, std::size_t Cols, typename Element,
          access::address_space Space, access::decorated Decorated>
void joint_matrix_store(Group /*group*/, const joint_matrix<Group, T, use::accumulator, Rows, Cols>& matrix,
                        multi_ptr<Element, Space, Decorated> to, std::size_t stride, layout order) {
  sycl::detail::store_matrix<Group>(matrix.share, to.get(), stride, order);
}

template <typename Group, typename Ta, typename Tb, typename Tc, typename Td, std::size_t M, std::size_t K,
          std::size_t N, layout LayoutA, layout LayoutB>
void joint_matrix_mad(Group /*group*/, joint_matrix<Group, Td, use::accumulator, M, N>& d,
                      const joint_matrix<Group, Ta, use::a, M, K, LayoutA>& a,
                      const joint_matrix<Group, Tb, use::b, K, N, LayoutB>& b,
                      const joint_matrix<Group, Tc, use::accumulator, M, N>& c) {
  if constexpr (sycl::detail::check_matrix_types<Ta, Tb, Tc, Td>::value) {
    sycl::detail::matrix_forms<Group>::choose(
        [&](auto form) { form.multiply_add(d.share, a.share, b.share, c.share); });
  }
}

template <typename Group, typename T, use Use, std::size_t Rows, std::size_t Cols, layout Layout,
          typename Function>
void joint_matrix_apply(Group /*group*/, joint_matrix<Group, T, Use, Rows, Cols, Layout>& matrix,
                        Function&& function) {
  sycl::detail::visit_matrix<Group>(
      matrix.share, [&](unsigned slot, unsigned, unsigned) { function(matrix.share.slots[slot]); });
}

/// Calls `function` with the elements that have the same place in each.
template <typename Group, typename T, typename U, use Use, std::size_t Rows, std::size_t Cols, layout Layout,
          typename Function>
void joint_matrix_apply(Group /*group*/, joint_matrix<Group, T, Use, Rows, Cols, Layout>& one,
                        joint_matrix<Group, U, Use, Rows, Cols, Layout>& other, Function&& function) {
  static_assert(Use == use::accumulator || sizeof(one.share) == sizeof(other.share),
                "Two factors must have elements of one size. Convert one with joint_matrix_copy.");
  sycl::detail::visit_matrix<Group>(one.share, [&](unsigned slot, unsigned, unsigned) {
    function(one.share.slots[slot], other.share.slots[slot]);
  });
}

template <typename Group, typename T, use Use, std::size_t Rows, std::size_t Cols, layout Layout,
          typename Value>
void joint_matrix_fill(Group group, joint_matrix<Group, T, Use, Rows, Cols, Layout>& matrix,
                       const Value& value) {
  joint_matrix_apply(group, matrix, [&](sycl::detail::matrix_element<T>& element) { element = value; });
}

template <typename Group, typename T, typename U, std::size_t Rows, std::size_t Cols, use FromUse, use ToUse,
          layout FromLayout, layout ToLayout>
void joint_matrix_copy(Group /*group*/, const joint_matrix<Group, T, FromUse, Rows, Cols, FromLayout>& from,
                       joint_matrix<Group, U, ToUse, Rows, Cols, ToLayout>& to) {
  sycl::detail::matrix_forms<Group>::choose([&](auto form) { form.copy(from.share, to.share); });
}

/// A hint, which no device takes.
template <std::size_t Rows, std::size_t Cols, typename Group, typename T, typename... Properties>
void joint_matrix_prefetch(Group /*group*/, T* /*start*/, std::size_t /*stride*/, layout /*order*/,
                           Properties... /*properties*/) {}

/// To nearest, and a tie to even.
inline float round_to_tf32(float x) {
  const auto bits = __builtin_bit_cast(std::uint32_t, x);
  return __builtin_bit_cast(
      float, (__builtin_isnan(x) ? bits | 0x400000 : bits + 0xfff + (bits >> 13 & 1)) & ~0x1fffU);
}

}  // namespace sycl::ext::oneapi::experimental::matrix

namespace sycl::ext::intel::experimental::matrix {

template <typename Group, typename T, sycl::detail::matrices::use Use, std::size_t Rows, std::size_t Cols,
          sycl::detail::matrices::layout Layout, typename Element, access::address_space Space,
          access::decorated Decorated>
void joint_matrix_store(Group /*group*/,
                        const sycl::detail::matrices::joint_matrix<Group, T, Use, Rows, Cols, Layout>& matrix,
                        multi_ptr<Element, Space, Decorated> to, std::size_t stride) {
  static_assert(Layout != sycl::detail::matrices::layout::dynamic,
                "To store an accumulator, give the layout after the stride.");
  sycl::detail::store_matrix<Group>(matrix.share, to.get(), stride, Layout);
}

/// Calls `function(element, row, column)`.
template <typename Group, typename T, sycl::detail::matrices::use Use, std::size_t Rows, std::size_t Cols,
          sycl::detail::matrices::layout Layout, typename Function>
void joint_matrix_apply(Group /*group*/,
                        sycl::detail::matrices::joint_matrix<Group, T, Use, Rows, Cols, Layout>& matrix,
                        Function&& function) {
  sycl::detail::visit_matrix<Group>(matrix.share, [&](unsigned slot, std::size_t row, std::size_t column) {
    function(matrix.share.slots[slot], row, column);
  });
}

}  // namespace sycl::ext::intel::experimental::matrix
