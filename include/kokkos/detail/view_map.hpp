// From a View's data type to its extents, and from indices to offsets.
#pragma once

#include <kokkos/detail/layouts.hpp>
#include <kokkos/detail/utilities.hpp>

namespace Kokkos::Impl {

/// `Dynamic` extents that are given at run time, followed by those that the type fixes.
template <unsigned Dynamic, std::size_t... Static>
struct Extents {
  static constexpr unsigned rank_dynamic = Dynamic;
  static constexpr unsigned rank = Dynamic + sizeof...(Static);

  /// 0 for a dynamic extent, and 1 beyond the rank.
  static constexpr std::size_t static_extent(unsigned r) {
    if (r < Dynamic) return 0;
    std::size_t found = 1;
    [[maybe_unused]] unsigned position = Dynamic;
    ((found = position++ == r ? Static : found), ...);
    return found;
  }
};

/// Takes `double**[3]` apart.
template <class T, unsigned Dynamic = 0, std::size_t... Static>
struct DataType {
  using value_type = T;
  using extents = Extents<Dynamic, Static...>;
};
template <class T, unsigned Dynamic, std::size_t... Static>
struct DataType<T*, Dynamic, Static...> : DataType<T, Dynamic + 1, Static...> {};
template <class T, std::size_t N, unsigned Dynamic, std::size_t... Static>
struct DataType<T[N], Dynamic, Static...> : DataType<T, Dynamic, Static..., N> {};

/// Puts it together again.
template <class T, class Extents>
struct WithExtents;
template <class T>
struct WithExtents<T, Extents<0>> : Identity<T> {};
template <class T, std::size_t N, std::size_t... Static>
struct WithExtents<T, Extents<0, N, Static...>> {
  using type = typename WithExtents<T, Extents<0, Static...>>::type[N];
};
template <class T, unsigned Dynamic, std::size_t... Static>
struct WithExtents<T, Extents<Dynamic, Static...>> : WithExtents<T*, Extents<Dynamic - 1, Static...>> {};
template <class T, class Extents>
using with_extents_t = typename WithExtents<T, Extents>::type;

/// Like Array, but takes no room when it is empty. `Tag` keeps two empty ones from needing two addresses.
template <unsigned N, int Tag>
struct Sizes {
  std::size_t at[N] = {};
};
template <int Tag>
struct Sizes<0, Tag> {};

/// A dense layout may leave a gap after each run of its fastest dimension, as a block of a matrix does, so it
/// keeps one stride: that of the second fastest.
template <class Layout, class Extents, class Dimensions = std::make_integer_sequence<unsigned, Extents::rank>>
class ViewMap;

template <class Layout, class Extents, unsigned... R>
class ViewMap<Layout, Extents, std::integer_sequence<unsigned, R...>> {
  static constexpr unsigned rank = Extents::rank;
  static constexpr bool is_strided = std::is_same_v<Layout, LayoutStride>;
  static constexpr bool is_left = std::is_same_v<Layout, LayoutLeft>;
  static constexpr bool has_pitch = !is_strided && rank > 1 && Extents::rank_dynamic > 0;
  static_assert(is_one_of<Layout, LayoutLeft, LayoutRight, LayoutStride>,
                "A View's layout must be LayoutLeft, LayoutRight or LayoutStride.");

  /// The dimension that is the `k`th fastest, and the other way round.
  static constexpr unsigned by_speed(unsigned k) { return is_left ? k : rank - 1 - k; }

public:
  ViewMap() = default;

  explicit ViewMap(const Layout& layout) {
    (set_extent<R>(layout.dimension[R] == no_extent ? 0 : layout.dimension[R]), ...);
    if constexpr (is_strided) ((strides_.at[R] = layout.stride[R]), ...);
    if constexpr (has_pitch)
      strides_.at[0] = std::max(extent(by_speed(0)), layout.stride == no_extent ? 0 : layout.stride);
  }

  /// From anything with `extent(r)` and `stride(r)`. What this layout cannot express is dropped.
  template <class Shape>
  static ViewMap like(const Shape& shape) {
    ViewMap map;
    (map.template set_extent<R>(shape.extent(R)), ...);
    if constexpr (is_strided) ((map.strides_.at[R] = shape.stride(R)), ...);
    if constexpr (has_pitch) map.strides_.at[0] = shape.stride(by_speed(1));
    return map;
  }
  /// Whether nothing was.
  template <class Shape>
  bool is_like([[maybe_unused]] const Shape& shape) const {
    return (
        (extent(R) == shape.extent(R) && (extent(R) <= 1 || size() == 0 || stride(R) == shape.stride(R))) &&
        ...);
  }

  KOKKOS_FORCEINLINE_FUNCTION constexpr std::size_t extent(unsigned r) const {
    if constexpr (Extents::rank_dynamic > 0) {
      if (r < Extents::rank_dynamic) return extents_.at[r];
    }
    return Extents::static_extent(r);
  }

  constexpr std::size_t stride(unsigned r) const {
    if constexpr (is_strided && rank > 0) {
      return r < rank ? strides_.at[r] : 0;
    } else {
      [[maybe_unused]] const unsigned speed = by_speed(r);
      return (std::size_t{1} * ... * (R < speed ? allotted<R>() : 1));
    }
  }

  constexpr std::size_t size() const { return (std::size_t{1} * ... * extent(R)); }
  constexpr std::size_t span() const { return size() == 0 ? 0 : offset(extent(R) - 1 ...) + 1; }

  template <class... Indices>
  KOKKOS_FORCEINLINE_FUNCTION constexpr std::size_t offset(Indices... indices) const {
    if constexpr (is_strided || rank == 0) {
      return (std::size_t{0} + ... + (static_cast<std::size_t>(indices) * stride(R)));
    } else {
      const std::size_t index[] = {static_cast<std::size_t>(indices)...};
      std::size_t total = 0;
      ((total = total * allotted<rank - 1 - R>() + index[by_speed(rank - 1 - R)]), ...);
      return total;
    }
  }

  constexpr Layout layout() const {
    Layout result;
    ((result.dimension[R] = extent(R)), ...);
    if constexpr (is_strided) ((result.stride[R] = stride(R)), ...);
    if constexpr (has_pitch) {
      if (strides_.at[0] != extent(by_speed(0))) result.stride = strides_.at[0];
    }
    return result;
  }

private:
  template <unsigned Dimension>
  void set_extent([[maybe_unused]] std::size_t value) {
    if constexpr (Dimension < Extents::rank_dynamic) extents_.at[Dimension] = value;
  }

  /// The room that the `K`th fastest dimension takes.
  template <unsigned K>
  KOKKOS_FORCEINLINE_FUNCTION constexpr std::size_t allotted() const {
    if constexpr (K == 0 && has_pitch)
      return strides_.at[0];
    else
      return extent(by_speed(K));
  }

  [[no_unique_address]] Sizes<Extents::rank_dynamic, 0> extents_;
  [[no_unique_address]] Sizes<is_strided ? rank : has_pitch, 1> strides_;
};

}  // namespace Kokkos::Impl
