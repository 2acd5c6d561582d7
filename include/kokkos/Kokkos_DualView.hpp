// DualView: a View and its host mirror, with a record of which is newer.
#pragma once

#include <kokkos/Kokkos_Core.hpp>

namespace Kokkos {

template <class DataType, class... Properties>
class DualView : public ViewTraits<DataType, Properties...> {
public:
  using traits = ViewTraits<DataType, Properties...>;
  using t_dev = View<DataType, Properties...>;
  using t_host = View<DataType, typename traits::array_layout, typename t_dev::HostMirror::device_type>;

private:
  template <class Side, class Data, unsigned Flags>
  using Variant = View<Data, typename traits::array_layout, typename Side::device_type, MemoryTraits<Flags>>;

public:
  using t_dev_const = View<typename traits::const_data_type, Properties...>;
  using t_host_const = typename t_host::const_type;
  using t_dev_const_randomread = Variant<t_dev, typename traits::const_data_type, RandomAccess>;
  using t_host_const_randomread = Variant<t_host, typename traits::const_data_type, RandomAccess>;
  using t_dev_um = Variant<t_dev, DataType, Unmanaged>;
  using t_host_um = Variant<t_host, DataType, Unmanaged>;
  using t_dev_const_um = Variant<t_dev, typename traits::const_data_type, Unmanaged>;
  using t_host_const_um = Variant<t_host, typename traits::const_data_type, Unmanaged>;
  using t_dev_const_randomread_um =
      Variant<t_dev, typename traits::const_data_type, Unmanaged | RandomAccess>;
  using t_host_const_randomread_um =
      Variant<t_host, typename traits::const_data_type, Unmanaged | RandomAccess>;

  static constexpr bool impl_dualview_is_single_device =
      std::is_same_v<typename t_dev::memory_space, typename t_host::memory_space>;

  t_dev d_view;
  t_host h_view;

  DualView() = default;
  template <class... Options>
  DualView(const Impl::ViewCtorProp<Options...>& options, KOKKOS_IMPL_EXTENT_PARAMETERS)
      : newer_(new_record()) {
    if constexpr (Impl::ViewCtorProp<Options...>::sequential_host_init) {
      h_view = t_host(options, KOKKOS_IMPL_EXTENTS);
      d_view = copy_of_host();
    } else {
      d_view = t_dev(options, KOKKOS_IMPL_EXTENTS);
      h_view = mirror_for<Impl::ViewCtorProp<Options...>>();
    }
  }
  DualView(const std::string& label, KOKKOS_IMPL_EXTENT_PARAMETERS)
      : DualView(view_alloc(label), KOKKOS_IMPL_EXTENTS) {}

  /// The two must hold the same values.
  DualView(const t_dev& device, const t_host& host) : d_view(device), h_view(host), newer_(new_record()) {
    for (unsigned r = 0; r != traits::rank; ++r) {
      if (device.extent(r) != host.extent(r))
        Impl::throw_runtime_exception("Kokkos::DualView \"" + device.label() +
                                      "\" needs Views of equal extents.");
    }
  }

  template <class... Others>
  DualView(const DualView<Others...>& other)
      : d_view(other.d_view), h_view(other.h_view), newer_(other.newer_) {}
  /// A subview, which shares the record with the whole.
  template <class... Others, class First, class... Rest>
  DualView(const DualView<Others...>& other, First first, Rest... rest)
      : d_view(other.d_view, first, rest...), h_view(other.h_view, first, rest...), newer_(other.newer_) {}

  const t_dev& view_device() const { return d_view; }
  const t_host& view_host() const { return h_view; }
  template <class Space>
  const auto& view() const {
    if constexpr (side_of<Space>() == device)
      return d_view;
    else
      return h_view;
  }

  /// 1 for the device's side, and 0 for the host's.
  template <class Space>
  static constexpr int get_device_side() {
    return side_of<Space>() == device;
  }

  void modify_device() { mark(device); }
  void modify_host() { mark(host); }
  template <class Space>
  void modify() {
    mark(side_of<Space>());
  }

  bool need_sync_device() const { return is_stale(device); }
  bool need_sync_host() const { return is_stale(host); }
  template <class Space>
  bool need_sync() const {
    return is_stale(side_of<Space>());
  }

  // Each may be given an execution space, in whose order it then copies.
  template <class... Instance>
  void sync_device(const Instance&... instance) {
    refresh(device, d_view, h_view, instance...);
  }
  template <class... Instance>
  void sync_host(const Instance&... instance) {
    refresh(host, h_view, d_view, instance...);
  }
  template <class Space, class... Instance>
  void sync(const Instance&... instance) {
    side_of<Space>() == device ? sync_device(instance...) : sync_host(instance...);
  }

  void clear_sync_state() {
    if (newer_.is_allocated()) newer_() = neither;
  }

  /// Keeps the values of the newer side, and leaves the other stale.
  template <class Option, class... Extents, Impl::when_resize_option<Option> = 0>
  void resize(const Option& option, Extents... extents) {
    const auto options = Impl::as_options(option);
    if (!newer_.is_allocated()) newer_ = new_record();
    if (Impl::has_layout(d_view, Impl::layout_from<t_dev>(extents...))) return;
    if constexpr (decltype(options)::sequential_host_init) {
      sync_host();
      Kokkos::resize(options, h_view, extents...);
      d_view = copy_of_host();
      clear_sync_state();
    } else if (need_sync_device()) {
      Kokkos::resize(for_host<decltype(options)>(), h_view, extents...);
      Kokkos::realloc(options, d_view, extents...);
    } else {
      Kokkos::resize(options, d_view, extents...);
      h_view = mirror_for<decltype(options)>();
      newer_() = device;
    }
  }
  void resize(KOKKOS_IMPL_EXTENT_PARAMETERS) { resize(view_alloc(), KOKKOS_IMPL_EXTENTS); }

  template <class Option, class... Extents, Impl::when_resize_option<Option> = 0>
  void realloc(const Option& option, Extents... extents) {
    using Options = decltype(Impl::as_options(option));
    if constexpr (Options::sequential_host_init) {
      Kokkos::realloc(option, h_view, extents...);
      d_view = copy_of_host();
    } else {
      Kokkos::realloc(option, d_view, extents...);
      // If the extents stay, so does the memory of both sides, which copies of this DualView share.
      if constexpr (impl_dualview_is_single_device)
        h_view = d_view;
      else
        Kokkos::realloc(for_host<Options>(), h_view, extents...);
    }
    if (!newer_.is_allocated()) newer_ = new_record();
    clear_sync_state();
  }
  void realloc(KOKKOS_IMPL_EXTENT_PARAMETERS) { realloc(view_alloc(), KOKKOS_IMPL_EXTENTS); }

  constexpr bool is_allocated() const { return d_view.is_allocated() && h_view.is_allocated(); }
  constexpr std::size_t extent(unsigned r) const { return d_view.extent(r); }
  constexpr int extent_int(unsigned r) const { return d_view.extent_int(r); }
  constexpr std::size_t span() const { return d_view.span(); }
  constexpr bool span_is_contiguous() const { return d_view.span_is_contiguous(); }
  template <class Integer>
  void stride(Integer* strides) const {
    d_view.stride(strides);
  }

private:
  template <class, class...>
  friend class DualView;

  static constexpr int neither = 0;
  static constexpr int host = 1;
  static constexpr int device = 2;

  template <class Space>
  static constexpr int side_of() {
    if (!impl_dualview_is_single_device &&
        std::is_same_v<typename Space::memory_space, typename t_dev::memory_space>)
      return device;
    return Impl::is_on_device<Space> == Impl::is_on_device<t_dev> && impl_dualview_is_single_device ? device
                                                                                                    : host;
  }

  static View<int, HostSpace> new_record() { return View<int, HostSpace>("DualView::modified_flags"); }

  /// The options that say how to initialise, without those that say where.
  template <class Options>
  static auto for_host() {
    if constexpr (Options::initialize)
      return view_alloc();
    else
      return view_alloc(WithoutInitializing);
  }
  template <class Options>
  t_host mirror_for() const {
    return create_mirror_view(for_host<Options>(), d_view);
  }
  /// With SequentialHostInit the host owns the elements, and the device has only their bytes.
  t_dev copy_of_host() const { return create_mirror_view_and_copy(typename t_dev::memory_space(), h_view); }

  bool is_behind(int side) const { return newer_.is_allocated() && newer_() != neither && newer_() != side; }
  bool is_stale(int side) const { return !impl_dualview_is_single_device && is_behind(side); }

  void mark(int side) {
    if (!newer_.is_allocated()) return;
    if (is_stale(side)) {
      Impl::abort_with(
          "Kokkos::DualView \"%s\" was modified on both the host and the device. Sync it before "
          "modifying the other side, or call clear_sync_state.\n",
          d_view.impl_tracker().label());
    }
    newer_() = side;
    spoke::tools::dual_view_modified(d_view.impl_tracker().label(), address_of(side), side == device);
  }

  /// Where both sides are the same memory this only waits.
  template <class To, class From, class... Instance>
  void refresh(int side, const To& to, const From& from, const Instance&... instance) {
    if (!is_behind(side)) return;
    if constexpr (std::is_const_v<typename traits::value_type>)
      Impl::throw_runtime_exception("Kokkos::DualView \"" + d_view.label() + "\" of const cannot be synced.");
    else
      Kokkos::deep_copy(instance..., to, from);
    newer_() = neither;
    spoke::tools::dual_view_synced(d_view.impl_tracker().label(), address_of(side), side == device);
  }

  const void* address_of(int side) const { return side == device ? d_view.data() : h_view.data(); }

  View<int, HostSpace> newer_;
};

template <class T>
struct is_dual_view : std::false_type {};
template <class... Properties>
struct is_dual_view<DualView<Properties...>> : std::true_type {};
template <class T>
inline constexpr bool is_dual_view_v = is_dual_view<std::remove_const_t<T>>::value;

template <class... Properties, class... Arguments>
auto subview(const DualView<Properties...>& whole, Arguments... arguments) {
  using Part = decltype(subview(whole.d_view, arguments...));
  return DualView<typename Part::data_type, typename Part::array_layout, typename Part::device_type>(
      whole, arguments...);
}

/// Copies the newer side, and marks it as modified.
template <class Space, class... To, class... From>
void deep_copy(const Space& space, DualView<To...>& to, const DualView<From...>& from) {
  to.clear_sync_state();
  if (from.need_sync_device()) {
    deep_copy(space, to.h_view, from.h_view);
    to.modify_host();
  } else {
    deep_copy(space, to.d_view, from.d_view);
    to.modify_device();
  }
}
template <class... To, class... From>
void deep_copy(DualView<To...>& to, const DualView<From...>& from) {
  fence("Kokkos::deep_copy: DualView, pre copy fence");
  deep_copy(Serial(), to, from);
}

template <class... Properties, class... Extents>
void resize(DualView<Properties...>& view, Extents... extents) {
  view.resize(extents...);
}
template <class Option, class... Properties, class... Extents, Impl::when_resize_option<Option> = 0>
void resize(const Option& option, DualView<Properties...>& view, Extents... extents) {
  view.resize(option, extents...);
}
template <class... Properties, class... Extents>
void realloc(DualView<Properties...>& view, Extents... extents) {
  view.realloc(extents...);
}
template <class Option, class... Properties, class... Extents, Impl::when_resize_option<Option> = 0>
void realloc(const Option& option, DualView<Properties...>& view, Extents... extents) {
  view.realloc(option, extents...);
}

}  // namespace Kokkos
