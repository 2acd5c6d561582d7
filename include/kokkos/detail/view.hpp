// View: a shared reference to a multidimensional array.
#pragma once

#include <kokkos/detail/atomics.hpp>
#include <kokkos/detail/view_allocation.hpp>
#include <kokkos/detail/view_hooks.hpp>
#include <kokkos/detail/view_mdspan.hpp>
#include <spoke/subscript.hpp>

namespace Kokkos {

template <class DataType, class... Properties>
struct ViewTraits {
private:
  using Space = Impl::pick_t<is_space, DefaultExecutionSpace, Properties...>;
  static_assert(((std::is_void_v<Properties> || is_space<Properties>::value ||
                  is_array_layout_v<Properties> || is_memory_traits_v<Properties> ||
                  Experimental::is_hooks_policy_v<Properties>) &&
                 ...),
                "After its data type, a View takes only a layout, a space, memory traits and hooks.");

public:
  using dimension = typename Impl::DataType<DataType>::extents;
  using value_type = typename Impl::DataType<DataType>::value_type;
  using const_value_type = const value_type;
  using non_const_value_type = std::remove_const_t<value_type>;
  using data_type = DataType;
  using const_data_type = Impl::with_extents_t<const_value_type, dimension>;
  using non_const_data_type = Impl::with_extents_t<non_const_value_type, dimension>;
  using scalar_array_type = data_type;
  using const_scalar_array_type = const_data_type;
  using non_const_scalar_array_type = non_const_data_type;
  using specialize = void;

  using execution_space = typename Space::execution_space;
  using memory_space = typename Space::memory_space;
  using device_type = Device<execution_space, memory_space>;
  using host_mirror_space = typename Impl::HostMirror<Space>::type;
  using array_layout = Impl::pick_t<is_array_layout, typename execution_space::array_layout, Properties...>;
  using memory_traits = Impl::pick_t<is_memory_traits, MemoryTraits<>, Properties...>;
  using size_type = std::size_t;

  static constexpr unsigned rank = dimension::rank;
  static constexpr unsigned rank_dynamic = dimension::rank_dynamic;
  static constexpr bool is_hostspace = std::is_same_v<memory_space, HostSpace>;
  static constexpr bool is_managed = !memory_traits::is_unmanaged;
  static constexpr bool is_random_access = memory_traits::is_random_access;

  static_assert(rank <= ARRAY_LAYOUT_MAX_RANK, "A View has at most 8 dimensions.");
};

template <class T>
struct is_view : std::false_type {};
template <class DataType, class... Properties>
struct is_view<View<DataType, Properties...>> : std::true_type {};
template <class T>
struct is_view<const T> : is_view<T> {};
template <class T>
inline constexpr bool is_view_v = is_view<T>::value;

namespace Impl {

#ifdef KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK
constexpr bool checks_views = true;
#else
constexpr bool checks_views = false;
#endif

template <class To, class From>
constexpr bool extents_may_match() {
  for (unsigned r = 0; r < To::rank; ++r)
    if (To::static_extent(r) != 0 && From::static_extent(r) != 0 &&
        To::static_extent(r) != From::static_extent(r))
      return false;
  return To::rank == From::rank;
}

template <class To, class From>
inline constexpr bool is_view_convertible =
    is_one_of<typename To::value_type, typename From::value_type, typename From::const_value_type> &&
    MemorySpaceAccess<typename To::memory_space, typename From::memory_space>::assignable &&
    extents_may_match<typename To::dimension, typename From::dimension>() &&
    (To::rank <= 1 || std::is_same_v<typename To::array_layout, typename From::array_layout> ||
     is_one_of<LayoutStride, typename To::array_layout, typename From::array_layout>);

/// Whether a conversion needs no test of the extents and strides at run time.
template <class To, class From>
inline constexpr bool always_fits =
    To::rank_dynamic >= From::rank_dynamic && (std::is_same_v<typename To::array_layout, LayoutStride> ||
                                               !std::is_same_v<typename From::array_layout, LayoutStride>);

/// A string literal is a label even for a View of characters.
template <class T, class Pointer>
inline constexpr bool is_label =
    std::is_convertible_v<T, std::string> &&
    (std::is_array_v<T> ? std::is_convertible_v<T, const char*> : !std::is_convertible_v<T, Pointer>);

}  // namespace Impl

template <class DataType, class... Properties>
class View : public ViewTraits<DataType, Properties...> {
public:
  using traits = ViewTraits<DataType, Properties...>;
  using typename traits::array_layout;
  using typename traits::device_type;
  using typename traits::memory_traits;
  using typename traits::value_type;
  using pointer_type = value_type*;
  using reference_type =
      std::conditional_t<memory_traits::is_atomic, Impl::AtomicElement<value_type>, value_type&>;
  using element_type = value_type;
  using index_type = std::size_t;
  using data_handle_type = pointer_type;
  using reference = reference_type;

private:
  template <class Data>
  using Retyped = View<Data, array_layout, device_type, memory_traits>;
  template <class T>
  using Runtime = Impl::with_extents_t<T, Impl::Extents<traits::rank>>;
  using UniformLayout = std::conditional_t<(traits::rank > 1) || std::is_same_v<array_layout, LayoutStride>,
                                           array_layout, LayoutLeft>;
  template <class Data, class Space = device_type>
  using Uniform = View<Data, UniformLayout, Space, memory_traits>;
  using Scratch = typename traits::execution_space::scratch_memory_space;

public:
  using type = Retyped<DataType>;
  using array_type = type;
  using const_type = Retyped<typename traits::const_data_type>;
  using non_const_type = Retyped<typename traits::non_const_data_type>;
  using HostMirror =
      View<typename traits::non_const_data_type, array_layout,
           Device<DefaultHostExecutionSpace, typename traits::host_mirror_space::memory_space>>;
  using host_mirror_type = HostMirror;
  using uniform_type = Uniform<DataType>;
  using uniform_const_type = Uniform<typename traits::const_data_type>;
  using uniform_runtime_type = Uniform<Runtime<value_type>>;
  using uniform_runtime_const_type = Uniform<Runtime<const value_type>>;
  using uniform_nomemspace_type = Uniform<DataType, AnonymousSpace>;
  using uniform_const_nomemspace_type = Uniform<typename traits::const_data_type, AnonymousSpace>;
  using uniform_runtime_nomemspace_type = Uniform<Runtime<value_type>, AnonymousSpace>;
  using uniform_runtime_const_nomemspace_type = Uniform<Runtime<const value_type>, AnonymousSpace>;
  using impl_map_type = Impl::ViewMap<array_layout, typename traits::dimension>;

  // Programs write both `rank` and `rank()`.
  static constexpr std::integral_constant<std::size_t, traits::rank> rank{};
  static constexpr std::integral_constant<std::size_t, traits::rank_dynamic> rank_dynamic{};
  static constexpr unsigned Rank = traits::rank;
  static constexpr bool reference_type_is_lvalue_reference = !memory_traits::is_atomic;

  View() = default;

  template <class OtherData, class... Others,
            Impl::when<Impl::is_view_convertible<traits, ViewTraits<OtherData, Others...>>> = 0>
  View(const View<OtherData, Others...>& other)
      : View(other.impl_tracker(), other.data(), impl_map_type::like(other.impl_map())) {
    if constexpr (!Impl::always_fits<traits, ViewTraits<OtherData, Others...>>) {
      if (data_ != nullptr && !map_.is_like(other.impl_map()))
        Impl::abort_with(
            "Kokkos::View \"%s\" cannot be assigned to a View whose type implies other extents or "
            "strides. Use dynamic extents or LayoutStride, or deep_copy it.\n",
            tracker_.label());
    }
  }

  /// A subview.
  template <class OtherData, class... Others, class First, class... Rest>
  View(const View<OtherData, Others...>& other, First first, Rest... rest)
      : View(subview(other, first, rest...)) {}

  // Allocating is slow anyway, so inlining this would only slow the build.
  template <class... Options>
  [[gnu::noinline]] explicit View(const Impl::ViewCtorProp<Options...>& options, const array_layout& layout)
      : map_(layout) {
    static_assert(traits::is_managed,
                  "An Unmanaged View cannot allocate. Construct it from a pointer or a View.");
    check_rank(options.label.c_str(), layout, std::make_integer_sequence<unsigned, traits::rank>());
    typename traits::non_const_value_type* data = nullptr;
    tracker_ = Impl::allocate_elements<typename traits::non_const_value_type, device_type>(
        options, map_.span(), Impl::checks_views, data);
    data_ = data;
  }
  template <class... Options>
  explicit View(const Impl::ViewCtorProp<Options...>& options, KOKKOS_IMPL_EXTENT_PARAMETERS)
      : View(options, dense_layout(KOKKOS_IMPL_EXTENTS)) {}
  template <class Label, Impl::when<Impl::is_label<Label, pointer_type>> = 0>
  explicit View(const Label& label, const array_layout& layout)
      : View(Impl::ViewCtorProp<std::string>(label), layout) {}
  template <class Label, Impl::when<Impl::is_label<Label, pointer_type>> = 0>
  explicit View(const Label& label, KOKKOS_IMPL_EXTENT_PARAMETERS)
      : View(Impl::ViewCtorProp<std::string>(label), dense_layout(KOKKOS_IMPL_EXTENTS)) {}

  template <class Pointer, Impl::when<std::is_convertible_v<Pointer, pointer_type> &&
                                      !Impl::is_label<std::remove_reference_t<Pointer>, pointer_type>> = 0>
  explicit View(Pointer&& data, const array_layout& layout) : data_(data), map_(layout) {}
  template <class Pointer, Impl::when<std::is_convertible_v<Pointer, pointer_type> &&
                                      !Impl::is_label<std::remove_reference_t<Pointer>, pointer_type>> = 0>
  explicit View(Pointer&& data, KOKKOS_IMPL_EXTENT_PARAMETERS)
      : data_(data), map_(dense_layout(KOKKOS_IMPL_EXTENTS)) {}
  /// For a literal 0, which loses its meaning as a pointer if its type is deduced.
  explicit View(std::nullptr_t, KOKKOS_IMPL_EXTENT_PARAMETERS) : map_(dense_layout(KOKKOS_IMPL_EXTENTS)) {}

  explicit View(const Scratch& scratch, const array_layout& layout) : map_(layout) {
    data_ = static_cast<pointer_type>(scratch.impl_take(span() * sizeof(value_type), scratch_alignment));
    if (Impl::checks_views && scratch.impl_is_overdrawn())
      Kokkos::abort(
          "A Kokkos::View does not fit in what is left of the scratch memory. Give set_scratch_size "
          "the sum of shmem_size for every View.");
  }
  explicit View(const Scratch& scratch, KOKKOS_IMPL_EXTENT_PARAMETERS)
      : View(scratch, dense_layout(KOKKOS_IMPL_EXTENTS)) {}

  /// It does not own the memory.
  template <class... Other, class Natural = Impl::natural_mdspan_t<traits, mdspan<Other...>>,
            Impl::when<std::is_constructible_v<Natural, mdspan<Other...>>> = 0>
  KOKKOS_IMPL_EXPLICIT(!std::is_convertible_v<mdspan<Other...>, Natural>)
  View(const mdspan<Other...>& other)
      : data_(other.data_handle()), map_(impl_map_type::like(Natural(other))) {
    if (!map_.is_like(other))
      Kokkos::abort("A Kokkos::View whose extents are all static cannot refer to an mdspan that has gaps.");
  }

  View(const Impl::Tracker& tracker, pointer_type data, const impl_map_type& map)
      : tracker_(traits::is_managed ? tracker : tracker.uncounted()), data_(data), map_(map) {}

  template <class... Indices>
  KOKKOS_FORCEINLINE_FUNCTION reference_type operator()(Indices... indices) const {
    static_assert(sizeof...(Indices) == traits::rank, "A View takes one index for each of its dimensions.");
    if constexpr (Impl::checks_views) check_access(static_cast<std::ptrdiff_t>(indices)...);
    pointer_type element = data_ + map_.offset(indices...);
    if (__spoke_is_device()) {
      [[maybe_unused]] unsigned r = 0;
      ((element = spoke::subscripted(element, r, static_cast<std::size_t>(indices), extent(r)), ++r), ...);
    }
    return static_cast<reference_type>(*element);
  }
  template <class Index>
  KOKKOS_FORCEINLINE_FUNCTION reference_type operator[](Index index) const {
    return (*this)(index);
  }
  /// Takes any number of indices: those beyond the rank must be 0.
  template <class... Indices>
  reference_type access(Indices... indices) const {
    const std::size_t all[ARRAY_LAYOUT_MAX_RANK] = {static_cast<std::size_t>(indices)...};
    return access_first(all, std::make_index_sequence<traits::rank>());
  }

  static constexpr std::size_t static_extent(unsigned r) { return traits::dimension::static_extent(r); }
  constexpr std::size_t extent(unsigned r) const { return map_.extent(r); }
  constexpr int extent_int(unsigned r) const { return static_cast<int>(extent(r)); }
  constexpr std::size_t size() const { return map_.size(); }
  constexpr bool empty() const { return size() == 0; }
  constexpr std::size_t span() const { return map_.span(); }
  constexpr bool span_is_contiguous() const { return span() == size(); }
  constexpr array_layout layout() const { return map_.layout(); }

  constexpr std::size_t stride(unsigned r) const { return map_.stride(r); }
  /// Writes each stride, and then the span.
  template <class Integer>
  void stride(Integer* strides) const {
    for (unsigned r = 0; r != traits::rank; ++r) strides[r] = stride(r);
    strides[traits::rank] = span();
  }
  constexpr std::size_t stride_0() const { return stride(0); }
  constexpr std::size_t stride_1() const { return stride(1); }
  constexpr std::size_t stride_2() const { return stride(2); }
  constexpr std::size_t stride_3() const { return stride(3); }
  constexpr std::size_t stride_4() const { return stride(4); }
  constexpr std::size_t stride_5() const { return stride(5); }
  constexpr std::size_t stride_6() const { return stride(6); }
  constexpr std::size_t stride_7() const { return stride(7); }

  constexpr pointer_type data() const { return data_; }
  constexpr bool is_allocated() const { return data_ != nullptr; }
  int use_count() const { return tracker_.use_count(); }
  std::string label() const { return tracker_.label(); }

  template <class Accessor = default_accessor<value_type>>
  constexpr auto to_mdspan(const Accessor& accessor = Accessor()) const {
    return mdspan(data_, Impl::Natural<traits>::mapping_of(map_), accessor);
  }
  template <class T, class Extents, class Layout, class Accessor,
            Impl::when<std::is_convertible_v<Impl::natural_mdspan_t<traits, T>,
                                             mdspan<T, Extents, Layout, Accessor>>> = 0>
  constexpr operator mdspan<T, Extents, Layout, Accessor>() const {
    return to_mdspan();
  }
  constexpr auto extents() const { return to_mdspan().extents(); }
  constexpr auto mapping() const { return to_mdspan().mapping(); }
  constexpr pointer_type data_handle() const { return data_; }

  void assign_data(pointer_type data) {
    tracker_ = {};
    data_ = data;
  }

  static std::size_t required_allocation_size(const array_layout& layout) {
    return impl_map_type(layout).span() * sizeof(value_type);
  }
  static std::size_t required_allocation_size(KOKKOS_IMPL_EXTENT_PARAMETERS) {
    return required_allocation_size(dense_layout(KOKKOS_IMPL_EXTENTS));
  }
  static std::size_t shmem_size(const array_layout& layout) {
    return required_allocation_size(layout) + scratch_alignment;
  }
  static std::size_t shmem_size(KOKKOS_IMPL_EXTENT_PARAMETERS) {
    return shmem_size(dense_layout(KOKKOS_IMPL_EXTENTS));
  }

  const Impl::Tracker& impl_tracker() const { return tracker_; }
  const impl_map_type& impl_map() const { return map_; }

private:
  static constexpr std::size_t scratch_alignment = sizeof(value_type) > 8 ? sizeof(value_type) : 8;

  static constexpr array_layout dense_layout(KOKKOS_IMPL_EXTENT_PARAMETERS) {
    static_assert(array_layout::is_extent_constructible || traits::rank == 0,
                  "A LayoutStride View needs its strides too. Pass a LayoutStride instead of extents.");
    return array_layout(KOKKOS_IMPL_EXTENTS);
  }

  template <unsigned... R>
  static void check_rank(const char* label, const array_layout& layout,
                         std::integer_sequence<unsigned, R...>) {
    const std::size_t static_extents[] = {static_extent(R)..., 0};
    Impl::check_rank(label, layout.dimension, static_extents, traits::rank);
  }

  template <std::size_t... R>
  reference_type access_first([[maybe_unused]] const std::size_t* indices, std::index_sequence<R...>) const {
    return (*this)(indices[R]...);
  }

  template <class... Indices>
  void check_access(Indices... indices) const {
    using Memory = typename traits::memory_space;
    if (__spoke_is_device() ? !Memory::impl_device_reaches : !Memory::impl_host_reaches)
      Impl::abort_with(
          "Kokkos::View \"%s\" is in a memory space that this code cannot access. Use a mirror.\n",
          tracker_.label());
    [[maybe_unused]] unsigned r = 0;
    (check_index(r++, indices), ...);
  }
  void check_index(unsigned r, std::ptrdiff_t index) const {
    if (static_cast<std::size_t>(index) < extent(r)) return;
    Impl::abort_with(
        "Kokkos::View \"%s\": index %td is out of bounds for dimension %u, whose extent is %zu.\n",
        tracker_.label(), index, r, extent(r));
  }

  Impl::Tracker tracker_;
  pointer_type data_ = nullptr;
  [[no_unique_address]] impl_map_type map_;

  friend struct Impl::HookCaller<View, Properties...>;
  [[no_unique_address]] std::conditional_t<(Experimental::is_hooks_policy_v<Properties> || ...),
                                           Impl::HookCaller<View, Properties...>, Impl::NoHookCaller> hooks_;
};

template <class DataType, class... Properties>
constexpr unsigned rank(const View<DataType, Properties...>&) {
  return ViewTraits<DataType, Properties...>::rank;
}

template <class... A, class... B>
bool operator==(const View<A...>& a, const View<B...>& b) {
  using TA = ViewTraits<A...>;
  using TB = ViewTraits<B...>;
  if constexpr (std::is_same_v<typename TA::const_value_type, typename TB::const_value_type> &&
                std::is_same_v<typename TA::array_layout, typename TB::array_layout> &&
                std::is_same_v<typename TA::memory_space, typename TB::memory_space> && TA::rank == TB::rank)
    return a.data() == b.data() && a.impl_map().is_like(b.impl_map());
  else
    return false;
}
template <class... A, class... B>
bool operator!=(const View<A...>& a, const View<B...>& b) {
  return !(a == b);
}

template <class To, class From>
struct is_always_assignable
    : std::bool_constant<
          Impl::is_view_convertible<typename std::decay_t<To>::traits, typename std::decay_t<From>::traits> &&
          Impl::always_fits<typename std::decay_t<To>::traits, typename std::decay_t<From>::traits>> {};
template <class To, class From>
inline constexpr bool is_always_assignable_v = is_always_assignable<To, From>::value;

template <class... To, class... From>
bool is_assignable(const View<To...>&, [[maybe_unused]] const View<From...>& from) {
  if constexpr (Impl::is_view_convertible<ViewTraits<To...>, ViewTraits<From...>>)
    return View<To...>::impl_map_type::like(from.impl_map()).is_like(from.impl_map());
  else
    return false;
}

}  // namespace Kokkos
