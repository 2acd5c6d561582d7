// Parts of an mdspan: each dimension is kept whole, cut to a pair or a strided_slice, or fixed by an index.
#pragma once

#include <kokkos/detail/mdspan.hpp>

namespace Kokkos {

struct full_extent_t {
  explicit full_extent_t() = default;
};
inline constexpr full_extent_t full_extent{};

/// Every `stride`th of the `extent` indices that start at `offset`.
template <class Offset, class Extent, class Stride>
struct strided_slice {
  using offset_type = Offset;
  using extent_type = Extent;
  using stride_type = Stride;

  Offset offset{};
  Extent extent{};
  Stride stride{};
};
template <class Offset, class Extent, class Stride>
strided_slice(Offset, Extent, Stride) -> strided_slice<Offset, Extent, Stride>;

template <class Mapping>
struct submdspan_mapping_result {
  Mapping mapping;
  std::size_t offset;
};

namespace Impl {

/// In the order of how much of a layout each preserves.
enum class SliceKind { index, strided, range, all };

template <class Slice>
inline constexpr SliceKind kind_of = std::is_convertible_v<Slice, full_extent_t> ? SliceKind::all
                                     : std::is_convertible_v<Slice, std::size_t> ? SliceKind::index
                                                                                 : SliceKind::range;
template <class... Parts>
inline constexpr SliceKind kind_of<strided_slice<Parts...>> = SliceKind::strided;

/// The indices of one dimension that a slice keeps.
struct KeptIndices {
  std::size_t first;
  std::size_t count;
  std::size_t step;

  template <class Slice>
  static constexpr KeptIndices of(const Slice& slice, [[maybe_unused]] std::size_t extent) {
    using std::size_t;
    if constexpr (kind_of<Slice> == SliceKind::all) {
      return {0, extent, 1};
    } else if constexpr (kind_of<Slice> == SliceKind::index) {
      return {size_t(slice), 1, 1};
    } else if constexpr (kind_of<Slice> == SliceKind::strided) {
      if (slice.extent == 0) return {size_t(slice.offset), 0, 1};
      return {size_t(slice.offset), size_t((slice.extent - 1) / slice.stride + 1), size_t(slice.stride)};
    } else {
      const auto& [begin, end] = slice;
      return {size_t(begin), size_t(end) - size_t(begin), 1};
    }
  }
};

template <class Extents, class... Slices>
struct Slicer {
  static_assert(sizeof...(Slices) == Extents::rank(), "submdspan takes one slice for each dimension.");
  static constexpr SliceKind kinds[] = {kind_of<Slices>..., SliceKind::index};
  static constexpr std::size_t rank = (0U + ... + (kind_of<Slices> != SliceKind::index));

  /// The source's dimension that becomes dimension `r`.
  static constexpr std::size_t source_of(std::size_t r) {
    std::size_t dimension = 0;
    while (kinds[dimension] == SliceKind::index || r-- != 0) ++dimension;
    return dimension;
  }

  /// Whether the result's dimensions, from its `first` fastest on, have no gaps between them. Its fastest
  /// must be the source's, in steps of 1.
  static constexpr bool is_dense_from(std::size_t first, bool is_left) {
    const auto source = [&](std::size_t k) { return source_of(is_left ? k : rank - 1 - k); };
    for (std::size_t k = 0; k != rank; ++k) {
      if (kinds[source(k)] < SliceKind::range) return false;
      if (k == 0 && source(k) != (is_left ? 0 : Extents::rank() - 1)) return false;
      if (k > first && (kinds[source(k - 1)] != SliceKind::all ||
                        (is_left ? source(k) - source(k - 1) : source(k - 1) - source(k)) != 1))
        return false;
    }
    return true;
  }

  constexpr Slicer([[maybe_unused]] const Extents& whole, const Slices&... slices) {
    [[maybe_unused]] std::size_t r = 0;
    ((kept[r] = KeptIndices::of(slices, whole.extent(r)), ++r), ...);
  }

  template <std::size_t... R>
  constexpr auto shape(std::index_sequence<R...>) const {
    return extents<typename Extents::index_type,
                   (kinds[source_of(R)] == SliceKind::all ? Extents::static_extent(source_of(R))
                                                          : dynamic_extent)...>(
        kept[std::integral_constant<std::size_t, source_of(R)>()].count...);
  }
  constexpr auto shape() const { return shape(std::make_index_sequence<rank>()); }

  template <class Layout, class Source>
  constexpr auto map(const Source& source) const {
    using Shape = decltype(shape());
    using Mapping = typename Layout::template mapping<Shape>;
    std::array<std::size_t, rank> strides{};
    std::size_t offset = 0;
    [[maybe_unused]] std::size_t r = 0;
    [[maybe_unused]] std::size_t next = 0;
    ((offset += kept[r].first * source.stride(r),
      kind_of<Slices> == SliceKind::index ? 0 : strides[next++] = kept[r].step * source.stride(r), ++r),
     ...);
    // An empty part may start past the end.
    return submdspan_mapping_result<Mapping>{Mapping(layout_stride::mapping<Shape>(shape(), strides)),
                                             std::min<std::size_t>(offset, source.required_span_size())};
  }

  Array<KeptIndices, Extents::rank()> kept{};
};

}  // namespace Impl

template <class Index, std::size_t... Static, class... Slices>
constexpr auto submdspan_extents(const extents<Index, Static...>& whole, Slices... slices) {
  return Impl::Slicer<extents<Index, Static...>, Slices...>(whole, slices...).shape();
}

template <class Extents, class... Slices>
constexpr auto submdspan_mapping(const layout_stride::mapping<Extents>& whole, Slices... slices) {
  return Impl::Slicer<Extents, Slices...>(whole.extents(), slices...).template map<layout_stride>(whole);
}
template <class Layout, class Extents, bool IsLeft, std::size_t Padding, class... Slices>
constexpr auto submdspan_mapping(const Impl::OrderedMapping<Layout, Extents, IsLeft, Padding>& whole,
                                 Slices... slices) {
  using Slicer = Impl::Slicer<Extents, Slices...>;
  using Plain = std::conditional_t<IsLeft, layout_left, layout_right>;
  using Padded =
      std::conditional_t<IsLeft, Experimental::layout_left_padded<>, Experimental::layout_right_padded<>>;
  using Part =
      std::conditional_t<Slicer::is_dense_from(0, IsLeft) && (Padding == 1 || Slicer::rank <= 1), Plain,
                         std::conditional_t<Slicer::is_dense_from(1, IsLeft), Padded, layout_stride>>;
  return Slicer(whole.extents(), slices...).template map<Part>(whole);
}

/// A layout of the user's own needs a `submdspan_mapping` that argument-dependent lookup finds.
template <class T, class Extents, class Layout, class Accessor, class... Slices>
constexpr auto submdspan(const mdspan<T, Extents, Layout, Accessor>& whole, Slices... slices) {
  const auto part = submdspan_mapping(whole.mapping(), slices...);
  return mdspan(whole.accessor().offset(whole.data_handle(), part.offset), part.mapping,
                typename Accessor::offset_policy(whole.accessor()));
}

}  // namespace Kokkos
