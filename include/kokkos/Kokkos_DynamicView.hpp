// DynamicView: an array of rank 1 that grows by whole chunks, so its elements never move.
#pragma once

#include <kokkos/Kokkos_Core.hpp>

namespace Kokkos {
namespace Experimental {

template <class DataType, class... Properties>
class DynamicView : public ViewTraits<DataType, Properties...> {
public:
  using traits = ViewTraits<DataType, Properties...>;
  using typename traits::device_type;
  using typename traits::value_type;
  using reference_type = value_type&;
  using pointer_type = value_type*;
  using uniform_type = DynamicView<DataType, device_type>;
  using array_type = uniform_type;
  using const_type = DynamicView<typename traits::const_data_type, device_type>;
  using non_const_type = DynamicView<typename traits::non_const_data_type, device_type>;
  using HostMirror = DynamicView<typename traits::non_const_data_type, typename traits::host_mirror_space>;
  using host_mirror_type = HostMirror;
  using impl_chunk_type = View<typename traits::non_const_value_type*, typename traits::memory_space>;
  static_assert(traits::rank == 1 && traits::rank_dynamic == 1,
                "A DynamicView has one dimension, as in DynamicView<double*>.");
  static constexpr bool reference_type_is_lvalue_reference = true;

  DynamicView() = default;
  DynamicView(const std::string& label, std::size_t least_chunk, std::size_t most)
      : DynamicView(view_alloc(label), least_chunk, most) {}
  template <class... Options>
  DynamicView(const Impl::ViewCtorProp<Options...>& options, std::size_t least_chunk, std::size_t most)
      : shift_(Kokkos::bit_width(std::max<std::size_t>(least_chunk, 1) - 1)),
        chunks_(view_alloc(options.label, SequentialHostInit), chunks_for(most)),
        host_table_(options.label, chunks_.size() + 1),
        table_(options.label, chunks_.size() + 1) {}
  template <class... Others>
  DynamicView(const DynamicView<Others...>& other)
      : shift_(other.shift_), chunks_(other.chunks_), host_table_(other.host_table_), table_(other.table_) {}

  template <class Index, class... Zeros>
  reference_type operator()(Index i, Zeros...) const {
    const auto position = static_cast<std::size_t>(i);
    return reinterpret_cast<value_type*>(table()[1 + (position >> shift_)])[position & (chunk_size() - 1)];
  }

  /// New elements are not initialised.
  void resize_serial(std::size_t count) {
    if (chunks_for(count) > chunks_.size())
      Impl::throw_runtime_exception("Kokkos::DynamicView \"" + label() + "\" cannot grow to " +
                                    std::to_string(count) + " elements. Construct it with a larger maximum.");
    for (std::size_t k = chunks_for(count); k < chunks_for(size()); ++k) chunks_(k) = {};
    for (std::size_t k = chunks_for(size()); k < chunks_for(count); ++k) {
      chunks_(k) = impl_chunk_type(view_alloc(label(), WithoutInitializing), chunk_size());
      host_table_(1 + k) = reinterpret_cast<std::uintptr_t>(chunks_(k).data());
    }
    if (!table_.is_allocated()) return;
    host_table_(0) = count;
    Kokkos::deep_copy(table_, host_table_);
  }

  std::size_t size() const noexcept { return table_.is_allocated() ? table()[0] : 0; }
  std::size_t extent(unsigned r) const { return r == 0 ? size() : 1; }
  int extent_int(unsigned r) const { return static_cast<int>(extent(r)); }
  std::size_t chunk_size() const noexcept { return std::size_t{1} << shift_; }
  std::size_t chunk_max() const noexcept { return chunks_.size(); }
  std::size_t allocation_extent() const noexcept { return chunks_for(size()) << shift_; }
  bool is_allocated() const { return size() != 0; }
  int use_count() const { return chunks_.use_count(); }
  std::string label() const { return chunks_.label(); }

  // It has no one block of memory.
  static constexpr std::size_t span() { return 0; }
  static constexpr bool span_is_contiguous() { return false; }
  static constexpr pointer_type data() { return nullptr; }
  static constexpr std::size_t stride(unsigned) { return 0; }

  /// The elements from `first` on that lie in its chunk, but at most `count`.
  auto impl_run(std::size_t first, std::size_t count) const {
    const std::size_t start = first & (chunk_size() - 1);
    return Kokkos::subview(chunks_(first >> shift_), std::pair(start, std::min(start + count, chunk_size())));
  }

private:
  template <class, class...>
  friend class DynamicView;

  std::size_t chunks_for(std::size_t count) const { return (count + chunk_size() - 1) >> shift_; }
  const std::uintptr_t* table() const { return __spoke_is_device() ? table_.data() : host_table_.data(); }

  unsigned shift_ = 0;
  View<impl_chunk_type*, HostSpace> chunks_;
  // The size, and then each chunk's address. Copies of the DynamicView share them.
  View<std::uintptr_t*, HostSpace> host_table_;
  View<std::uintptr_t*, typename traits::memory_space> table_;
};

}  // namespace Experimental

template <class T>
struct is_dynamic_view : std::false_type {};
template <class... Properties>
struct is_dynamic_view<Experimental::DynamicView<Properties...>> : std::true_type {};
template <class T>
inline constexpr bool is_dynamic_view_v = is_dynamic_view<std::remove_const_t<T>>::value;

namespace Impl {

template <class V>
auto run_of(const V& view, std::size_t first, std::size_t count) {
  if constexpr (is_dynamic_view_v<V>)
    return view.impl_run(first, count);
  else
    return Kokkos::subview(view, std::pair(first, first + count));
}

/// As in Kokkos, the extents may differ, and what both have is copied.
template <class To, class From>
void copy_runs(const To& to, const From& from) {
  const std::size_t size = std::min(to.extent(0), from.extent(0));
  for (std::size_t done = 0, count = 0; done < size; done += count) {
    count = run_of(from, done, run_of(to, done, size - done).size()).size();
    Kokkos::deep_copy(run_of(to, done, count), run_of(from, done, count));
  }
}

/// The arguments are those of create_mirror that come before the DynamicView.
template <bool MayShare, class Source, class... Arguments>
auto dynamic_mirror(const Source& source, const Arguments&... arguments) {
  using Chunk = decltype(Kokkos::create_mirror(arguments..., typename Source::impl_chunk_type()));
  if constexpr (MayShare && std::is_same_v<typename Chunk::memory_space, typename Source::memory_space>) {
    return source;
  } else {
    Experimental::DynamicView<typename Source::non_const_data_type, typename Chunk::memory_space> mirror(
        view_alloc(source.label() + "_mirror", WithoutInitializing), source.chunk_size(),
        source.chunk_size() * source.chunk_max());
    mirror.resize_serial(source.size());
    return mirror;
  }
}

}  // namespace Impl

template <class To, class From,
          Impl::when<(is_dynamic_view_v<To> && (is_view_v<From> || is_dynamic_view_v<From>)) ||
                     (is_view_v<To> && is_dynamic_view_v<From>)> = 0>
void deep_copy(const To& to, const From& from) {
  Impl::copy_runs(to, from);
}

#define KOKKOS_IMPL_MIRROR(name, may_share)                                                 \
  template <class... Properties>                                                            \
  auto name(const Experimental::DynamicView<Properties...>& source) {                       \
    return Impl::dynamic_mirror<may_share>(source);                                         \
  }                                                                                         \
  template <class Option, class... Properties>                                              \
  auto name(const Option& option, const Experimental::DynamicView<Properties...>& source) { \
    return Impl::dynamic_mirror<may_share>(source, option);                                 \
  }                                                                                         \
  template <class Space, class... Properties>                                               \
  auto name(Impl::WithoutInitializing_t, const Space& space,                                \
            const Experimental::DynamicView<Properties...>& source) {                       \
    return Impl::dynamic_mirror<may_share>(source, space);                                  \
  }
KOKKOS_IMPL_MIRROR(create_mirror, false)
KOKKOS_IMPL_MIRROR(create_mirror_view, true)
#undef KOKKOS_IMPL_MIRROR

template <class Option, class... Properties>
auto create_mirror_view_and_copy(const Option& option,
                                 const Experimental::DynamicView<Properties...>& source) {
  auto mirror = Impl::dynamic_mirror<true>(source, option);
  if constexpr (!std::is_same_v<decltype(mirror), Experimental::DynamicView<Properties...>>)
    Impl::copy_runs(mirror, source);
  return mirror;
}

}  // namespace Kokkos
