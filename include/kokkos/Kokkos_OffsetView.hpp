// OffsetView: a View whose indices start anywhere, as Fortran's do.
#pragma once

#include <kokkos/Kokkos_Core.hpp>

namespace Kokkos {
namespace Impl {

/// The first and the last index of a dimension, both included.
struct IndexBounds {
  IndexBounds() = default;
  IndexBounds(Coordinate first, Coordinate last) : first(first.value), extent(last.value - first.value + 1) {}
  template <class Pair, class = FirstOf<Pair>>
  IndexBounds(const Pair& bounds) : IndexBounds(bounds.first, bounds.second) {}
  template <class Integer>
  IndexBounds(const Array<Integer, 2>& bounds) : IndexBounds(bounds[0], bounds[1]) {}

  std::int64_t first = 0;
  std::size_t extent = no_extent;
};

}  // namespace Impl

namespace Experimental {

template <class Integer>
using IndexRange = Array<Integer, 2>;

template <class DataType, class... Properties>
class OffsetView : public View<DataType, Properties...> {
  using Bounds = Impl::IndexBounds;

public:
  using view_type = View<DataType, Properties...>;
  using typename view_type::reference_type;
  using typename view_type::traits;
  using begins_type = Array<std::int64_t, traits::rank>;
  using type = OffsetView;
  using const_type = OffsetView<typename traits::const_data_type, Properties...>;
  using non_const_type = OffsetView<typename traits::non_const_data_type, Properties...>;
  using HostMirror = OffsetView<typename traits::non_const_data_type, typename traits::array_layout,
                                typename view_type::HostMirror::device_type>;
  using host_mirror_type = HostMirror;

  OffsetView() = default;
  /// The ends are not included.
  OffsetView(typename view_type::pointer_type data, const begins_type& begins, const begins_type& ends)
      : view_type(data, layout_between(begins, ends)), begins_(begins) {}
  template <class Label,
            Impl::when<std::is_convertible_v<Label, std::string> || Impl::is_view_ctor_prop<Label>> = 0>
  OffsetView(const Label& label, Bounds b0, Bounds b1 = {}, Bounds b2 = {}, Bounds b3 = {}, Bounds b4 = {},
             Bounds b5 = {}, Bounds b6 = {}, Bounds b7 = {})
      : view_type(label, b0.extent, b1.extent, b2.extent, b3.extent, b4.extent, b5.extent, b6.extent,
                  b7.extent) {
    const Bounds all[] = {b0, b1, b2, b3, b4, b5, b6, b7};
    for (unsigned r = 0; r != traits::rank; ++r) begins_[r] = all[r].first;
  }
  template <class... Others>
  OffsetView(const View<Others...>& view, const begins_type& begins = {})
      : view_type(view), begins_(begins) {}
  template <class... Others>
  OffsetView(const OffsetView<Others...>& other) : OffsetView(other.view(), other.begins()) {}

  template <class... Indices>
  KOKKOS_FORCEINLINE_FUNCTION reference_type operator()(Indices... indices) const {
    return at(std::index_sequence_for<Indices...>(), indices...);
  }
  template <class Index>
  reference_type operator[](Index index) const {
    return (*this)(index);
  }

  std::int64_t begin(unsigned r) const { return begins_[r]; }
  std::int64_t end(unsigned r) const { return begins_[r] + this->extent(r); }
  begins_type begins() const { return begins_; }
  /// The same elements, counted from 0.
  view_type view() const { return *this; }

  const view_type& impl_view() const { return *this; }
  template <class V>
  auto impl_adapt(const V& other) const {
    return OffsetView<typename V::data_type, typename V::array_layout, typename V::device_type>(other,
                                                                                                begins_);
  }

private:
  static auto layout_between(const begins_type& begins, const begins_type& ends) {
    typename traits::array_layout layout;
    for (unsigned r = 0; r != traits::rank; ++r) {
      if (ends[r] < begins[r])
        Kokkos::abort("A Kokkos::Experimental::OffsetView cannot end before it begins.");
      layout.dimension[r] = ends[r] - begins[r];
    }
    return layout;
  }

  template <std::size_t... R, class... Indices>
  KOKKOS_FORCEINLINE_FUNCTION reference_type at(std::index_sequence<R...>, Indices... indices) const {
    return view_type::operator()(indices - begins_[R]...);
  }

  begins_type begins_{};
};

template <class T>
struct is_offset_view : std::false_type {};
template <class... Properties>
struct is_offset_view<OffsetView<Properties...>> : std::true_type {};
template <class T>
inline constexpr bool is_offset_view_v = is_offset_view<std::remove_const_t<T>>::value;

}  // namespace Experimental

namespace Impl {

template <class Argument>
auto counted_from(std::int64_t begin, const Argument& argument) {
  if constexpr (cut_of<Argument> == Cut::all)
    return argument;
  else if constexpr (cut_of<Argument> == Cut::range)
    return pair<std::int64_t, std::int64_t>(argument.first - begin, argument.second - begin);
  else
    return argument - begin;
}

template <class Whole, std::size_t... R, class... Arguments>
auto offset_subview(const Whole& whole, std::index_sequence<R...>, const Arguments&... arguments) {
  const auto part = Kokkos::subview(whole.view(), counted_from(whole.begin(R), arguments)...);
  using Part = decltype(part);
  Array<std::int64_t, Part::rank> begins{};
  [[maybe_unused]] unsigned next = 0;
  ((cut_of<Arguments> == Cut::index
        ? void()
        : void(begins[next++] = cut_of<Arguments> == Cut::all ? whole.begin(R) : 0)),
   ...);
  return Experimental::OffsetView<typename Part::data_type, typename Part::array_layout,
                                  typename Part::device_type>(part, begins);
}

}  // namespace Impl

/// A dimension that is kept whole keeps its first index, and a range starts at 0.
template <class DataType, class... Properties, class... Arguments>
auto subview(const Experimental::OffsetView<DataType, Properties...>& whole, Arguments... arguments) {
  return Impl::offset_subview(whole, std::index_sequence_for<Arguments...>(), arguments...);
}

namespace Experimental {
using Kokkos::subview;
}

}  // namespace Kokkos
