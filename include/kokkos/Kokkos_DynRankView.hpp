// DynRankView: a View whose rank is known only at run time. It is a View of rank 7 whose unused extents
// are 1.
#pragma once

#include <kokkos/Kokkos_Core.hpp>

namespace Kokkos {

template <class T, class... Properties>
class DynRankView : public View<T*******, Properties...> {
  static constexpr unsigned most = 7;

public:
  using view_type = View<T*******, Properties...>;
  using typename view_type::array_layout;
  using typename view_type::reference_type;
  using const_type = DynRankView<const T, Properties...>;
  using non_const_type = DynRankView<std::remove_const_t<T>, Properties...>;
  using HostMirror =
      DynRankView<std::remove_const_t<T>, array_layout, typename view_type::HostMirror::device_type>;

  DynRankView() = default;

  /// `source` is a label, the result of view_alloc, a pointer or scratch memory.
  template <class Source, class... Extents,
            Impl::when<std::is_constructible_v<view_type, const Source&, array_layout> &&
                       !is_detected_v<Impl::DeclaredValue, Source> &&
                       (std::is_convertible_v<Extents, std::size_t> && ...)> = 0>
  explicit DynRankView(const Source& source, Extents... extents)
      : view_type(source, padded(array_layout(extents...))), rank_(sizeof...(Extents)) {}

  template <class... Others>
  DynRankView(const View<Others...>& view, unsigned rank = ViewTraits<Others...>::rank)
      : view_type(view.impl_tracker(), view.data(), view_type::impl_map_type::like(view.impl_map())),
        rank_(rank) {
    using Traits = ViewTraits<Others...>;
    static_assert(Impl::MemorySpaceAccess<typename view_type::memory_space,
                                          typename Traits::memory_space>::assignable &&
                      (Impl::is_one_of<array_layout, typename Traits::array_layout, LayoutStride>),
                  "A DynRankView needs a View with its layout and in its memory space.");
  }
  template <class... Others>
  DynRankView(const DynRankView<Others...>& other) : DynRankView(other.ConstDownCast(), other.rank()) {}

  unsigned rank() const { return rank_; }

  template <class... Indices>
  KOKKOS_FORCEINLINE_FUNCTION reference_type operator()(Indices... indices) const {
    return this->access(indices...);
  }
  /// Counts through memory, whatever the rank.
  reference_type operator[](std::size_t position) const {
    return static_cast<reference_type>(this->data()[rank_ == 1 ? position * this->stride(0) : position]);
  }

  const view_type& ConstDownCast() const { return *this; }

  template <class... Extents>
  static std::size_t shmem_size(Extents... extents) {
    return view_type::shmem_size(padded(array_layout(extents...)));
  }

private:
  static array_layout padded(array_layout layout) {
    std::replace(layout.dimension, layout.dimension + most, Impl::no_extent, std::size_t{1});
    return layout;
  }

  unsigned rank_ = 0;
};

template <class... Properties>
unsigned rank(const DynRankView<Properties...>& view) {
  return view.rank();
}

template <class... Properties>
typename DynRankView<Properties...>::HostMirror create_mirror(const DynRankView<Properties...>& source) {
  return {create_mirror(source.ConstDownCast()), source.rank()};
}
template <class... Properties>
typename DynRankView<Properties...>::HostMirror create_mirror_view(const DynRankView<Properties...>& source) {
  return {create_mirror_view(source.ConstDownCast()), source.rank()};
}
template <class Space, class... Properties>
auto create_mirror_view_and_copy(const Space& space, const DynRankView<Properties...>& source) {
  const auto copy = create_mirror_view_and_copy(space, source.ConstDownCast());
  using Copy = decltype(copy);
  return DynRankView<typename Copy::value_type, typename Copy::array_layout, typename Copy::device_type>(
      copy, source.rank());
}

/// Arguments beyond the rank are ignored.
template <class T, class... Properties, class... Arguments>
auto subdynrankview(const DynRankView<T, Properties...>& whole, Arguments... arguments) {
  using Whole = DynRankView<T, Properties...>;
  LayoutStride layout(1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0);
  std::size_t offset = 0;
  unsigned source = 0;
  unsigned rank = 0;
  const auto cut = [&](const auto& argument) {
    if (source == whole.rank()) return;
    const Impl::Interval kept = Impl::Interval::of(argument, whole.extent(source));
    offset += kept.begin * whole.stride(source);
    if (Impl::cut_of<Impl::remove_cvref_t<decltype(argument)>> != Impl::Cut::index) {
      layout.dimension[rank] = kept.end - kept.begin;
      layout.stride[rank++] = whole.stride(source);
    }
    ++source;
  };
  (cut(arguments), ...);
  using Part = DynRankView<T, LayoutStride, typename Whole::device_type, typename Whole::memory_traits>;
  return Part(typename Part::view_type(whole.impl_tracker(), whole.data() + offset,
                                       typename Part::impl_map_type(layout)),
              rank);
}
template <class T, class... Properties, class... Arguments>
auto subview(const DynRankView<T, Properties...>& whole, Arguments... arguments) {
  return subdynrankview(whole, arguments...);
}

}  // namespace Kokkos
