// Matrices on devices without tensor cores. Each lane holds whole columns, so a row is a vector on the CPU.
#pragma once

#include <sycl/ext/oneapi/matrix/types.hpp>

#include <spoke/collectives.hpp>

namespace sycl::detail {

struct matrices_in_columns {
  /// How many slots a row takes in each lane.
  template <typename Share>
  static unsigned depth() {
    return (Share::columns + __spoke_sub_group_width() - 1) / __spoke_sub_group_width();
  }

  template <typename Share>
  static void clear(Share& share) {
    for (unsigned slot = 0; slot < Share::rows * depth<Share>(); ++slot) share.slots[slot] = 0;
  }

  /// Calls `visit(slot, row, column)` for each element that the caller holds.
  template <typename Share, typename Visit>
  static void each(const Share& /*share*/, const Visit& visit) {
    for (unsigned row = 0; row < Share::rows; ++row) {
      for (unsigned part = 0; part < depth<Share>(); ++part) {
        const unsigned column = part * __spoke_sub_group_width() + __spoke_sub_group_lane();
        if (column < Share::columns) visit(row * depth<Share>() + part, row, column);
      }
    }
  }

  template <typename Share, typename T>
  static void load(Share& share, matrix_memory<T> from) {
    each(share, [&](unsigned slot, unsigned row, unsigned column) { share.slots[slot] = from(row, column); });
  }

  template <typename Share, typename T>
  static void store(const Share& share, matrix_memory<T> to) {
    each(share, [&](unsigned slot, unsigned row, unsigned column) { to(row, column) = share.slots[slot]; });
  }

  template <typename From, typename To>
  static void copy(const From& from, To& to) {
    each(to, [&](unsigned slot, unsigned, unsigned) {
      to.slots[slot] = static_cast<typename To::element>(from.slots[slot]);
    });
  }

  template <typename D, typename A, typename B, typename C>
  static void multiply_add(D& d, const A& a, const B& b, const C& c) {
    using sum = decltype(factor(a, 0));
    const unsigned width = __spoke_sub_group_width();
    for (unsigned part = 0; part < depth<D>(); ++part) {
      sum column[B::rows];
#pragma unroll
      for (unsigned k = 0; k < B::rows; ++k) column[k] = factor(b, k * depth<B>() + part);
      for (unsigned row = 0; row < D::rows; ++row) {
        sum total = c.slots[row * depth<D>() + part];
#pragma unroll
        for (unsigned k = 0; k < B::rows; ++k)
          total += spoke::shuffle(factor(a, row * depth<A>() + k / width), k % width) * column[k];
        d.slots[row * depth<D>() + part] = static_cast<typename D::element>(total);
      }
    }
  }

private:
  /// An element in the type of its sums. As on tensor cores, integers wrap and tf32 drops 13 bits.
  template <typename Share>
  static auto factor(const Share& share, unsigned slot) {
    using type = typename Share::type;
    if constexpr (is_byte_factor<type>)
      return static_cast<std::uint32_t>(std::int32_t{share.slots[slot]});
    else if constexpr (std::is_same_v<type, matrices::precision::tf32>)
      return __builtin_bit_cast(float, __builtin_bit_cast(std::uint32_t, share.slots[slot]) & ~0x1fffU);
    else
      return static_cast<std::conditional_t<std::is_same_v<type, double>, double, float>>(share.slots[slot]);
  }
};

}  // namespace sycl::detail
