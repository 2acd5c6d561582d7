// Subviews: each dimension of a View is kept whole (ALL), cut to a range (a pair), or fixed (an index).
#pragma once

#include <kokkos/detail/view.hpp>

namespace Kokkos {

struct ALL_t {
  constexpr const ALL_t& operator()() const { return *this; }
  constexpr bool operator==(const ALL_t&) const { return true; }
};
inline constexpr ALL_t ALL;

namespace Impl {

using ALL_t = Kokkos::ALL_t;

enum class Cut { index, range, all };

template <class T>
using FirstOf = decltype(std::declval<T>().first);

template <class Argument>
inline constexpr Cut cut_of = std::is_same_v<remove_cvref_t<Argument>, ALL_t> ? Cut::all
                              : is_detected_v<FirstOf, Argument>              ? Cut::range
                                                                              : Cut::index;

/// The layout and extents of a subview.
template <class Layout, class Source, Cut... Cuts>
struct Slicing {
  static constexpr unsigned source_rank = sizeof...(Cuts);
  static constexpr unsigned rank = (0U + ... + (Cuts != Cut::index));
  static constexpr Cut cuts[] = {Cuts..., Cut::index};

  /// The source's dimension that becomes dimension `r`.
  static constexpr unsigned source_of(unsigned r) {
    unsigned dimension = 0;
    while (cuts[dimension] == Cut::index || r-- != 0) ++dimension;
    return dimension;
  }

  static constexpr Cut by_speed(unsigned k) {
    return cuts[std::is_same_v<Layout, LayoutLeft> ? k : source_rank - 1 - k];
  }

  /// Whether what is kept is the fastest dimensions, with no gaps but after the fastest.
  static constexpr bool is_block() {
    for (unsigned k = 0; k < rank; ++k)
      if (by_speed(k) == Cut::index || (by_speed(k) == Cut::range && k != 0 && k != rank - 1)) return false;
    return true;
  }

  static constexpr bool stays_dense = rank == 0 || (!std::is_same_v<Layout, LayoutStride> &&
                                                    by_speed(0) != Cut::index && (rank <= 2 || is_block()));

  /// Static extents stay so at the end of the list, unless that leaves a dense layout no room for its stride.
  static constexpr unsigned count_static() {
    unsigned count = 0;
    while (count < rank && cuts[source_of(rank - 1 - count)] == Cut::all &&
           source_of(rank - 1 - count) >= Source::rank_dynamic)
      ++count;
    return count == rank && rank > 1 && stays_dense && !is_block() ? count - 1 : count;
  }
  static constexpr unsigned rank_dynamic = rank - count_static();

  template <std::size_t... S>
  static auto extents_of(std::index_sequence<S...>)
      -> Extents<rank_dynamic, Source::static_extent(source_of(rank_dynamic + S))...>;

  using extents = decltype(extents_of(std::make_index_sequence<rank - rank_dynamic>()));
  using layout = std::conditional_t<stays_dense, Layout, LayoutStride>;
};

/// The part of one dimension that a subview keeps.
struct Interval {
  std::size_t begin;
  std::size_t end;

  template <class Argument>
  static Interval of(const Argument& argument, [[maybe_unused]] std::size_t extent) {
    if constexpr (cut_of<Argument> == Cut::all)
      return {0, extent};
    else if constexpr (cut_of<Argument> == Cut::range)
      return {static_cast<std::size_t>(argument.first), static_cast<std::size_t>(argument.second)};
    else
      return {static_cast<std::size_t>(argument), static_cast<std::size_t>(argument) + 1};
  }
};

template <unsigned Rank>
struct Shape {
  std::size_t extents[Rank + 1];
  std::size_t strides[Rank + 1];

  constexpr std::size_t extent(unsigned r) const { return extents[r]; }
  constexpr std::size_t stride(unsigned r) const { return strides[r]; }
};

template <class Source>
void check_interval(const Source& view, unsigned r, const Interval& kept) {
  if (kept.begin <= kept.end && kept.end <= view.extent(r)) return;
  abort_with(
      "Kokkos::subview of \"%s\": [%td, %td) is out of bounds for dimension %u, whose extent is %zu.\n",
      view.impl_tracker().label(), static_cast<std::ptrdiff_t>(kept.begin),
      static_cast<std::ptrdiff_t>(kept.end), r, view.extent(r));
}

template <class Result, class Cutting, class Source, unsigned... S, unsigned... R, class... Arguments>
KOKKOS_FORCEINLINE_FUNCTION Result slice(const Source& view, std::integer_sequence<unsigned, S...>,
                                         std::integer_sequence<unsigned, R...>,
                                         const Arguments&... arguments) {
  [[maybe_unused]] const Interval kept[] = {Interval::of(arguments, view.extent(S))..., {}};
  if constexpr (checks_views) (check_interval(view, S, kept[S]), ...);
  [[maybe_unused]] const auto length = [&](unsigned s) { return kept[s].end - kept[s].begin; };
  const Shape<sizeof...(R)> shape{
      {length(std::integral_constant<unsigned, Cutting::source_of(R)>())...},
      {view.stride(std::integral_constant<unsigned, Cutting::source_of(R)>())...}};
  return Result(view.impl_tracker(), view.data() + view.impl_map().offset(kept[S].begin...),
                Result::impl_map_type::like(shape));
}

}  // namespace Impl

template <class DataType, class... Properties, class... Arguments>
auto subview(const View<DataType, Properties...>& view, Arguments... arguments) {
  using Traits = ViewTraits<DataType, Properties...>;
  static_assert(sizeof...(Arguments) == Traits::rank,
                "subview takes one argument for each dimension of the View.");
  using Cutting =
      Impl::Slicing<typename Traits::array_layout, typename Traits::dimension, Impl::cut_of<Arguments>...>;
  using Result = View<Impl::with_extents_t<typename Traits::value_type, typename Cutting::extents>,
                      typename Cutting::layout, typename Traits::device_type, typename Traits::memory_traits>;
  return Impl::slice<Result, Cutting>(view, std::make_integer_sequence<unsigned, Traits::rank>(),
                                      std::make_integer_sequence<unsigned, Cutting::rank>(), arguments...);
}

template <class Source, class... Arguments>
using Subview = decltype(subview(std::declval<Source>(), std::declval<Arguments>()...));

}  // namespace Kokkos
