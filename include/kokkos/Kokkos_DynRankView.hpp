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
  using type = DynRankView;
  using const_type = DynRankView<const T, Properties...>;
  using non_const_type = DynRankView<std::remove_const_t<T>, Properties...>;
  using HostMirror =
      DynRankView<std::remove_const_t<T>, array_layout, typename view_type::HostMirror::device_type>;
  using host_mirror_type = HostMirror;

  DynRankView() = default;
  /// The rank is the number of extents that the layout has.
  template <class Source>
  explicit DynRankView(const Source& source, const array_layout& layout)
      : view_type(source, impl_padded(layout)),
        rank_(std::find(layout.dimension, layout.dimension + most, Impl::no_extent) - layout.dimension) {}

  /// `source` is a label, the result of view_alloc, a pointer or scratch memory.
  template <class Source, class... Extents,
            Impl::when<std::is_constructible_v<view_type, const Source&, array_layout> &&
                       !is_detected_v<Impl::DeclaredValue, Source> &&
                       (std::is_convertible_v<Extents, std::size_t> && ...)> = 0>
  explicit DynRankView(const Source& source, Extents... extents)
      : view_type(source, impl_padded(array_layout(extents...))), rank_(sizeof...(Extents)) {}

  template <class... Others>
  DynRankView(const View<Others...>& view, unsigned rank = ViewTraits<Others...>::rank)
      : view_type(view.impl_tracker(), view.data(), map_of(view)), rank_(rank) {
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
    return view_type::shmem_size(impl_padded(array_layout(extents...)));
  }

  const view_type& impl_view() const { return *this; }
  template <class V>
  auto impl_adapt(const V& view) const {
    return DynRankView<typename V::value_type, array_layout, typename V::device_type>(view, rank_);
  }
  static array_layout impl_padded(array_layout layout) {
    std::replace(layout.dimension, layout.dimension + most, Impl::no_extent, std::size_t{1});
    return layout;
  }

private:
  /// The unused dimensions are LayoutRight's fastest, which leaves it no stride for gaps between rows.
  template <class Source>
  static auto map_of(const Source& view) {
    if constexpr (std::is_same_v<array_layout, LayoutRight> && Source::traits::rank < most) {
      if (!view.span_is_contiguous())
        Impl::abort_with(
            "Kokkos::View \"%s\" has gaps, which a LayoutRight DynRankView cannot have. Use LayoutStride, or "
            "deep_copy it.\n",
            view.impl_tracker().label());
      return typename view_type::impl_map_type(impl_padded(view.layout()));
    } else {
      return view_type::impl_map_type::like(view.impl_map());
    }
  }

  unsigned rank_ = 0;
};

template <class... Properties>
unsigned rank(const DynRankView<Properties...>& view) {
  return view.rank();
}

template <class T>
struct is_dyn_rank_view : std::false_type {};
template <class... Properties>
struct is_dyn_rank_view<DynRankView<Properties...>> : std::true_type {};
template <class T>
inline constexpr bool is_dyn_rank_view_v = is_dyn_rank_view<std::remove_const_t<T>>::value;

namespace Impl {

template <class To, class From>
using when_ranks_mix =
    when<(is_dyn_rank_view_v<To> && is_view_v<From>) || (is_view_v<To> && is_dyn_rank_view_v<From>)>;

template <class V>
auto with_rank_7(const V& view) {
  return DynRankView<typename V::value_type, LayoutStride, typename V::device_type>(view).impl_view();
}

}  // namespace Impl

template <class To, class From, Impl::when_ranks_mix<To, From> = 0>
void deep_copy(const To& to, const From& from) {
  Kokkos::deep_copy(Impl::with_rank_7(to), Impl::with_rank_7(from));
}
template <class Space, class To, class From, Impl::when_ranks_mix<To, From> = 0>
void deep_copy(const Space& space, const To& to, const From& from) {
  Kokkos::deep_copy(space, Impl::with_rank_7(to), Impl::with_rank_7(from));
}

template <class T, class... Properties>
void deep_copy(std::remove_const_t<T>& value, const DynRankView<T, Properties...>& from) {
  if (from.rank() != 0)
    Impl::throw_runtime_exception(
        "Kokkos::deep_copy: only a DynRankView of rank 0 can be copied to a scalar.");
  Kokkos::deep_copy(value, Kokkos::subview(from.impl_view(), 0, 0, 0, 0, 0, 0, 0));
}

// The number of extents becomes the rank.
#define KOKKOS_IMPL_RESHAPE(name)                                                                      \
  template <class Option, class... Properties, class... Extents, Impl::when_resize_option<Option> = 0> \
  void name(const Option& option, DynRankView<Properties...>& view, Extents... extents) {              \
    typename DynRankView<Properties...>::view_type& plain = view;                                      \
    Kokkos::name(option, plain, view.impl_padded(decltype(view.layout())(extents...)));                \
    view = DynRankView<Properties...>(plain, sizeof...(Extents));                                      \
  }                                                                                                    \
  template <class... Properties, class... Extents>                                                     \
  void name(DynRankView<Properties...>& view, Extents... extents) {                                    \
    Kokkos::name(view_alloc(), view, extents...);                                                      \
  }
KOKKOS_IMPL_RESHAPE(resize)
KOKKOS_IMPL_RESHAPE(realloc)
#undef KOKKOS_IMPL_RESHAPE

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

template <class Whole, class... Arguments>
using Subdynrankview = decltype(subdynrankview(std::declval<Whole>(), std::declval<Arguments>()...));

}  // namespace Kokkos
