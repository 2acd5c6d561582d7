// The layouts and memory traits that a View's type can name.
#pragma once

#include <kokkos/Kokkos_Macros.hpp>

#include <cstddef>

namespace Kokkos {

inline constexpr std::size_t ARRAY_LAYOUT_MAX_RANK = 8;

enum class Iterate { Default, Left, Right };

namespace Impl {

/// An extent that the caller left out.
inline constexpr std::size_t no_extent = KOKKOS_INVALID_INDEX;

/// Up to eight extents, as the last parameters of a function and as arguments to pass them on.
#define KOKKOS_IMPL_EXTENT_PARAMETERS                                                       \
  std::size_t n0 = KOKKOS_INVALID_INDEX, std::size_t n1 = KOKKOS_INVALID_INDEX,             \
              std::size_t n2 = KOKKOS_INVALID_INDEX, std::size_t n3 = KOKKOS_INVALID_INDEX, \
              std::size_t n4 = KOKKOS_INVALID_INDEX, std::size_t n5 = KOKKOS_INVALID_INDEX, \
              std::size_t n6 = KOKKOS_INVALID_INDEX, std::size_t n7 = KOKKOS_INVALID_INDEX
#define KOKKOS_IMPL_EXTENTS n0, n1, n2, n3, n4, n5, n6, n7

template <class Layout>
struct DenseLayout {
  using array_layout = Layout;
  static constexpr bool is_extent_constructible = true;

  std::size_t dimension[ARRAY_LAYOUT_MAX_RANK];
  /// Of the second fastest dimension, if there is a gap after each run of the fastest.
  std::size_t stride = no_extent;

  explicit constexpr DenseLayout(KOKKOS_IMPL_EXTENT_PARAMETERS) : dimension{KOKKOS_IMPL_EXTENTS} {}

  friend constexpr bool operator==(const Layout& a, const Layout& b) {
    for (std::size_t r = 0; r < ARRAY_LAYOUT_MAX_RANK; ++r)
      if (a.dimension[r] != b.dimension[r]) return false;
    return true;
  }
  friend constexpr bool operator!=(const Layout& a, const Layout& b) { return !(a == b); }
};

}  // namespace Impl

/// The first index varies fastest.
struct LayoutLeft : Impl::DenseLayout<LayoutLeft> {
  using DenseLayout::DenseLayout;
};

/// The last index varies fastest.
struct LayoutRight : Impl::DenseLayout<LayoutRight> {
  using DenseLayout::DenseLayout;
};

struct LayoutStride {
  using array_layout = LayoutStride;
  static constexpr bool is_extent_constructible = false;

  std::size_t dimension[ARRAY_LAYOUT_MAX_RANK];
  std::size_t stride[ARRAY_LAYOUT_MAX_RANK];

  explicit constexpr LayoutStride(std::size_t n0 = Impl::no_extent, std::size_t s0 = 0,
                                  std::size_t n1 = Impl::no_extent, std::size_t s1 = 0,
                                  std::size_t n2 = Impl::no_extent, std::size_t s2 = 0,
                                  std::size_t n3 = Impl::no_extent, std::size_t s3 = 0,
                                  std::size_t n4 = Impl::no_extent, std::size_t s4 = 0,
                                  std::size_t n5 = Impl::no_extent, std::size_t s5 = 0,
                                  std::size_t n6 = Impl::no_extent, std::size_t s6 = 0,
                                  std::size_t n7 = Impl::no_extent, std::size_t s7 = 0)
      : dimension{KOKKOS_IMPL_EXTENTS}, stride{s0, s1, s2, s3, s4, s5, s6, s7} {}

  /// A dense layout in which `order` lists the dimensions from the fastest to the slowest.
  template <class Order, class Extent>
  static constexpr LayoutStride order_dimensions(int rank, const Order* order, const Extent* extents) {
    LayoutStride layout;
    std::size_t step = 1;
    for (int r = 0; r < rank; ++r) {
      layout.dimension[r] = extents[r];
      layout.stride[order[r]] = step;
      step *= extents[order[r]];
    }
    return layout;
  }

  friend constexpr bool operator==(const LayoutStride& a, const LayoutStride& b) {
    for (std::size_t r = 0; r < ARRAY_LAYOUT_MAX_RANK; ++r)
      if (a.dimension[r] != b.dimension[r] || a.stride[r] != b.stride[r]) return false;
    return true;
  }
  friend constexpr bool operator!=(const LayoutStride& a, const LayoutStride& b) { return !(a == b); }
};

enum MemoryTraitsFlags { Unmanaged = 1, RandomAccess = 2, Atomic = 4, Restrict = 8, Aligned = 16 };

/// Only Unmanaged and Atomic change anything. The compiler finds out the rest from the pointers at a launch.
template <unsigned Flags = 0>
struct MemoryTraits {
  using memory_traits = MemoryTraits;
  static constexpr unsigned impl_value = Flags;
  static constexpr bool is_unmanaged = (Flags & Unmanaged) != 0;
  static constexpr bool is_random_access = (Flags & RandomAccess) != 0;
  static constexpr bool is_atomic = (Flags & Atomic) != 0;
  static constexpr bool is_restrict = (Flags & Restrict) != 0;
  static constexpr bool is_aligned = (Flags & Aligned) != 0;
};

using MemoryManaged = MemoryTraits<>;
using MemoryUnmanaged = MemoryTraits<Unmanaged>;
using MemoryRandomAccess = MemoryTraits<RandomAccess>;

}  // namespace Kokkos
