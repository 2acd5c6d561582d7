// Mirrors, resize and realloc: new Views that are made from old ones.
#pragma once

#include <kokkos/detail/copy.hpp>

namespace Kokkos {
namespace Impl {

/// What view_alloc would make of the arguments that come before a View, if they are not its result already.
template <class... Arguments>
auto as_options(const Arguments&... arguments) {
  if constexpr ((is_view_ctor_prop<Arguments> || ...))
    return (arguments, ...);
  else
    return Kokkos::view_alloc(arguments...);
}

template <class Options>
CopyOrder order_of(const Options& options) {
  return Options::has_execution_space ? order_on(options.template space<Serial>()) : CopyOrder();
}

/// Lets a space of any kind say where a mirror goes, without also being where it is initialised.
template <class Argument>
auto as_mirror_option(const Argument& argument) {
  if constexpr (is_space<Argument>::value)
    return typename Argument::memory_space();
  else
    return argument;
}

template <class T>
using when_mirror_option =
    when<is_space<T>::value || is_view_ctor_prop<T> || std::is_same_v<T, WithoutInitializing_t>>;

/// An adapter is a View that is indexed in another way. `impl_view()` gives the plain View, and
/// `impl_adapt(view)` indexes another as this one is.
template <class T>
using PlainView = decltype(std::declval<const T&>().impl_view());

template <class Source, class Space>
using Mirror =
    std::conditional_t<std::is_void_v<Space>, typename Source::HostMirror,
                       View<typename Source::non_const_data_type, typename Source::array_layout, Space>>;

/// The space that an argument of create_mirror names, or void.
template <class Argument>
struct NamedSpace : Identity<std::conditional_t<is_space<Argument>::value, Argument, void>> {};
template <class... Options>
struct NamedSpace<ViewCtorProp<Options...>> : Identity<typename ViewCtorProp<Options...>::memory_space> {};

/// The same extents, in the same order, with no gaps.
template <class V>
typename V::array_layout packed_layout(const V& view) {
  auto layout = view.layout();
  if constexpr (std::is_same_v<decltype(layout), LayoutStride>) {
    for (unsigned r = 0; r != V::traits::rank; ++r) {
      layout.stride[r] = 1;
      for (unsigned other = 0; other != V::traits::rank; ++other)
        if (std::pair(view.stride(other), other) < std::pair(view.stride(r), r))
          layout.stride[r] *= view.extent(other);
    }
  } else {
    layout.stride = no_extent;
  }
  return layout;
}

template <class Space, class Options, class Source>
Mirror<Source, Space> new_mirror(const Options& options, const Source& source) {
  const bool is_named = !options.label.empty();
  return Mirror<Source, Space>(
      options.labelled(is_named ? options.label.c_str() : source.impl_tracker().label(),
                       is_named ? "" : "_mirror"),
      packed_layout(source));
}

template <class Source, class Space>
inline constexpr bool is_own_mirror =
    std::is_same_v<typename Source::memory_space, typename Mirror<Source, Space>::memory_space> &&
    (!std::is_void_v<Space> || !std::is_const_v<typename Source::value_type>);

template <class Space, class Options, class Source>
auto mirror_view([[maybe_unused]] const Options& options, const Source& source) {
  if constexpr (is_own_mirror<Source, Space>)
    return std::conditional_t<std::is_void_v<Space>, typename Source::HostMirror, Source>(source);
  else
    return new_mirror<Space>(options, source);
}

template <class Space, class Options, class Source>
[[gnu::noinline]] auto mirror_view_and_copy(const Options& options, const Source& source) {
  if constexpr (is_own_mirror<Source, Space>) {
    if (!Options::has_execution_space)
      fence_all("Kokkos::create_mirror_view_and_copy: fence before returning src view");
    return source;
  } else {
    const char* const label = options.label.empty() ? source.impl_tracker().label() : options.label.c_str();
    Mirror<Source, Space> mirror(
        Kokkos::view_alloc(WithoutInitializing, options.device, *label == '\0' ? "_mirror" : label),
        packed_layout(source));
    copy(order_of(options), mirror, source);
    return mirror;
  }
}

template <class V>
bool has_layout(const V& view, const typename V::array_layout& layout) {
  const typename V::impl_map_type wanted(layout);
  for (unsigned r = 0; r != V::traits::rank; ++r)
    if (wanted.extent(r) != view.extent(r)) return false;
  return !std::is_same_v<typename V::array_layout, LayoutStride> || wanted.is_like(view.impl_map());
}

/// Copies the elements whose indices both Views have.
template <class V>
void copy_overlap(const CopyOrder& order, const V& to_view, const V& from_view) {
  CopyOperand to = operand_of(to_view);
  CopyOperand from = operand_of(from_view);
  for (unsigned r = 0; r != to.rank; ++r)
    to.extent[r] = from.extent[r] = std::min(to.extent[r], from.extent[r]);
  copy_into<V, typename V::value_type, true, has_owning_elements<V>>(order, to, from);
}

template <class Options, class V>
void resize_to(const Options& options, V& view, const typename V::array_layout& layout) {
  if (has_layout(view, layout)) return;
  const V resized(options.labelled(view.impl_tracker().label()), layout);
  if constexpr (Options::sequential_host_init) {
    // The host ends these elements, so it must copy them too, even in SharedSpace.
    using OnHost = View<typename V::data_type, typename V::array_layout, HostSpace>;
    copy_overlap({}, OnHost(resized.impl_tracker(), resized.data(), resized.impl_map()),
                 OnHost(view.impl_tracker(), view.data(), view.impl_map()));
  } else {
    copy_overlap(order_of(options), resized, view);
  }
  view = resized;
}

template <class Options, class V>
void realloc_to(const Options& options, V& view, const typename V::array_layout& layout) {
  using T = typename V::value_type;
  if constexpr (std::is_trivially_copyable_v<T>) {
    if (has_layout(view, layout) && view.data() != nullptr) {
      if constexpr (Options::initialize && Options::has_execution_space)
        Kokkos::deep_copy(options.template space<void>(), view, T());
      else if constexpr (Options::initialize)
        Kokkos::deep_copy(view, T());
      return;
    }
  }
  // Letting go first means that the old and the new need not fit in memory together.
  const auto labelled = options.labelled(view.impl_tracker().label());
  view = V();
  view = V(labelled, layout);
}

template <class V>
typename V::array_layout layout_from(const typename V::array_layout& layout) {
  return layout;
}
template <class V>
typename V::array_layout layout_from(KOKKOS_IMPL_EXTENT_PARAMETERS) {
  static_assert(V::array_layout::is_extent_constructible,
                "A LayoutStride View takes a LayoutStride, not extents.");
  return typename V::array_layout(KOKKOS_IMPL_EXTENTS);
}

template <class T>
using when_resize_option = when<is_view_ctor_prop<T> || is_execution_space_v<T> ||
                                is_one_of<T, WithoutInitializing_t, SequentialHostInit_t>>;

}  // namespace Impl

// create_mirror always allocates. create_mirror_view returns the View itself if it is in the right space.
#define KOKKOS_IMPL_MIRROR(name, make)                                                         \
  template <class... Source>                                                                   \
  auto name(const View<Source...>& source) {                                                   \
    return Impl::make<void>(view_alloc(), source);                                             \
  }                                                                                            \
  template <class Option, class... Source, Impl::when_mirror_option<Option> = 0>               \
  auto name(const Option& option, const View<Source...>& source) {                             \
    return Impl::make<typename Impl::NamedSpace<Option>::type>(                                \
        Impl::as_options(Impl::as_mirror_option(option)), source);                             \
  }                                                                                            \
  template <class Space, class... Source, Impl::when<is_space<Space>::value> = 0>              \
  auto name(Impl::WithoutInitializing_t option, const Space&, const View<Source...>& source) { \
    return Impl::make<Space>(view_alloc(option), source);                                      \
  }                                                                                            \
  template <class Adapter, class = Impl::PlainView<Adapter>>                                   \
  auto name(const Adapter& source) {                                                           \
    return source.impl_adapt(Kokkos::name(source.impl_view()));                                \
  }                                                                                            \
  template <class Option, class Adapter, class = Impl::PlainView<Adapter>>                     \
  auto name(const Option& option, const Adapter& source) {                                     \
    return source.impl_adapt(Kokkos::name(option, source.impl_view()));                        \
  }                                                                                            \
  template <class Space, class Adapter, class = Impl::PlainView<Adapter>>                      \
  auto name(Impl::WithoutInitializing_t option, const Space& space, const Adapter& source) {   \
    return source.impl_adapt(Kokkos::name(option, space, source.impl_view()));                 \
  }
KOKKOS_IMPL_MIRROR(create_mirror, new_mirror)
KOKKOS_IMPL_MIRROR(create_mirror_view, mirror_view)
#undef KOKKOS_IMPL_MIRROR

template <class Option, class... Source, Impl::when_mirror_option<Option> = 0>
auto create_mirror_view_and_copy(const Option& option, const View<Source...>& source,
                                 Impl::Label label = "") {
  auto options = Impl::as_options(Impl::as_mirror_option(option));
  if (*label.text != '\0') options.set_label(label.text);
  return Impl::mirror_view_and_copy<typename Impl::NamedSpace<Option>::type>(options, source);
}
template <class Option, class Adapter, class = Impl::PlainView<Adapter>>
auto create_mirror_view_and_copy(const Option& option, const Adapter& source, const std::string& label = "") {
  return source.impl_adapt(Kokkos::create_mirror_view_and_copy(option, source.impl_view(), label));
}

// resize keeps the elements that still fit, and realloc keeps none. Both take extents or a layout.
#define KOKKOS_IMPL_RESHAPE(name)                                                                      \
  template <class Option, class... Properties, class... Shape, Impl::when_resize_option<Option> = 0>   \
  void name(const Option& option, View<Properties...>& view, const Shape&... shape) {                  \
    Impl::name##_to(Impl::as_options(option), view, Impl::layout_from<View<Properties...>>(shape...)); \
  }                                                                                                    \
  template <class... Properties, class... Shape>                                                       \
  void name(View<Properties...>& view, const Shape&... shape) {                                        \
    Kokkos::name(view_alloc(), view, shape...);                                                        \
  }
KOKKOS_IMPL_RESHAPE(resize)
KOKKOS_IMPL_RESHAPE(realloc)
#undef KOKKOS_IMPL_RESHAPE

}  // namespace Kokkos
