// The mdspan that says what a View's type does: its natural mdspan.
#pragma once

#include <kokkos/detail/mdspan.hpp>
#include <kokkos/detail/view_map.hpp>

namespace Kokkos::Impl {

template <class Traits, class Dimensions = std::make_integer_sequence<unsigned, Traits::rank>>
struct Natural;

template <class Traits, unsigned... R>
struct Natural<Traits, std::integer_sequence<unsigned, R...>> {
  static constexpr bool is_left = std::is_same_v<typename Traits::array_layout, LayoutLeft>;
  static constexpr bool is_strided = std::is_same_v<typename Traits::array_layout, LayoutStride>;

  using extents_type =
      extents<std::size_t,
              (R < Traits::rank_dynamic ? dynamic_extent : Traits::dimension::static_extent(R))...>;
  using layout_type = std::conditional_t<
      is_strided, layout_stride,
      std::conditional_t<is_left, Experimental::layout_left_padded<>, Experimental::layout_right_padded<>>>;
  using type = mdspan<typename Traits::value_type, extents_type, layout_type>;

  template <class Map>
  static constexpr typename type::mapping_type mapping_of([[maybe_unused]] const Map& map) {
    const extents_type shape(map.extent(R)...);
    if constexpr (is_strided)
      return {shape, std::array<std::size_t, Traits::rank>{map.stride(R)...}};
    else
      return {shape, Traits::rank > 1 ? map.stride(is_left ? 1 : Traits::rank - 2) : 1};
  }
};

/// `Unused` keeps a View from working this out until one of its conversions is tried.
template <class Traits, class Unused>
using natural_mdspan_t = typename Natural<std::conditional_t<true, Traits, Unused>>::type;

}  // namespace Kokkos::Impl
