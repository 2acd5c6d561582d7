// ScatterView: an array that many threads add to, with atomics on the device and a copy for each host thread.
#pragma once

#include <kokkos/Kokkos_Core.hpp>

namespace Kokkos {
namespace Experimental {

// Each operation knows its identity and how to apply itself, plainly or atomically.
#define KOKKOS_IMPL_SCATTER_OPERATION(Name, rule, atomic, result) \
  struct Name {                                                   \
    template <class T>                                            \
    static T identity() {                                         \
      return reduction_identity<T>::rule();                       \
    }                                                             \
    template <bool IsAtomic, class T>                             \
    static void apply(T& a, const T& b) {                         \
      if constexpr (IsAtomic)                                     \
        Kokkos::atomic(&a, b);                                    \
      else                                                        \
        a = result;                                               \
    }                                                             \
  };
KOKKOS_IMPL_SCATTER_OPERATION(ScatterSum, sum, atomic_add, a + b)
KOKKOS_IMPL_SCATTER_OPERATION(ScatterProd, prod, atomic_mul, (a * b))
KOKKOS_IMPL_SCATTER_OPERATION(ScatterMin, min, atomic_min, (b < a ? b : a))
KOKKOS_IMPL_SCATTER_OPERATION(ScatterMax, max, atomic_max, (b > a ? b : a))
#undef KOKKOS_IMPL_SCATTER_OPERATION

struct ScatterNonDuplicated {};
struct ScatterDuplicated {};
struct ScatterNonAtomic {};
struct ScatterAtomic {};

}  // namespace Experimental

namespace Impl {

template <class Space>
using DefaultDuplication =
    std::conditional_t<is_one_of<Space, SYCL, Serial>, Experimental::ScatterNonDuplicated,
                       Experimental::ScatterDuplicated>;

template <class Space, class Duplication>
using DefaultContribution =
    std::conditional_t<std::is_same_v<Space, Serial> ||
                           (!is_on_device<Space> &&
                            std::is_same_v<Duplication, Experimental::ScatterDuplicated>),
                       Experimental::ScatterNonAtomic, Experimental::ScatterAtomic>;

template <class T, class Operation, bool IsAtomic>
class ScatterElement {
public:
  explicit ScatterElement(T& element) : element_(element) {}

  void update(const T& x) const { Operation::template apply<IsAtomic>(element_, x); }
  void operator+=(const T& x) const { update_as<Experimental::ScatterSum>(x); }
  void operator-=(const T& x) const { *this += -x; }
  void operator++() const { *this += 1; }
  void operator--() const { *this -= 1; }
  void operator++(int) const { ++*this; }
  void operator--(int) const { --*this; }
  void operator*=(const T& x) const { update_as<Experimental::ScatterProd>(x); }
  void operator/=(const T& x) const {
    static_assert(std::is_same_v<Operation, Experimental::ScatterProd>, "Only a ScatterProd can divide.");
    if constexpr (IsAtomic)
      Kokkos::atomic_div(&element_, x);
    else
      element_ /= x;
  }

private:
  template <class Wanted>
  void update_as(const T& x) const {
    static_assert(std::is_same_v<Wanted, Operation>, "This operator is not the ScatterView's operation.");
    update(x);
  }

  T& element_;
};

template <class Target, class Operation, bool IsAtomic>
struct ScatterAccess {
  Target target;

  template <class... Indices>
  KOKKOS_FORCEINLINE_FUNCTION auto operator()(Indices... indices) const {
    return ScatterElement<typename Target::value_type, Operation, IsAtomic>(target(indices...));
  }
  template <class Index>
  auto operator[](Index index) const {
    return (*this)(index);
  }
};

}  // namespace Impl

namespace Experimental {

template <class DataType, class Layout = DefaultExecutionSpace::array_layout,
          class Space = DefaultExecutionSpace, class Operation = ScatterSum,
          class Duplication = Impl::DefaultDuplication<typename Space::execution_space>,
          class Contribution = Impl::DefaultContribution<typename Space::execution_space, Duplication>>
class ScatterView {
public:
  using execution_space = typename Space::execution_space;
  using memory_space = typename Space::memory_space;
  using device_type = Device<execution_space, memory_space>;
  using original_view_type = View<DataType, Layout, device_type>;
  using original_value_type = typename original_view_type::value_type;
  using original_reference_type = typename original_view_type::reference_type;

private:
  using T = original_value_type;
  /// A device has too many threads to give each a copy.
  static constexpr bool is_duplicated =
      std::is_same_v<Duplication, ScatterDuplicated> && !Impl::is_on_device<Space>;

public:
  ScatterView() = default;

  /// Without duplication it adds straight into `original`.
  template <class... Properties>
  ScatterView(const View<Properties...>& original) {
    if constexpr (is_duplicated)
      allocate("duplicated_" + original.label(), original.layout());
    else
      first_ = original;
  }
  template <class... Properties>
  ScatterView(const execution_space&, const View<Properties...>& original) : ScatterView(original) {}
  ScatterView(const std::string& label, KOKKOS_IMPL_EXTENT_PARAMETERS) {
    allocate(label, Layout(KOKKOS_IMPL_EXTENTS));
  }
  template <class... Options>
  ScatterView(const Impl::ViewCtorProp<Options...>& options, KOKKOS_IMPL_EXTENT_PARAMETERS)
      : ScatterView(options.label, KOKKOS_IMPL_EXTENTS) {}
  template <class OtherData, class OtherSpace>
  ScatterView(const ScatterView<OtherData, Layout, OtherSpace, Operation, Duplication, Contribution>& other)
      : first_(other.first_), copies_(other.copies_) {}

  /// Call it in the kernel.
  template <class Chosen = Contribution>
  auto access() const {
    using Target = View<DataType, Layout, device_type, MemoryUnmanaged>;
    constexpr bool is_atomic = std::is_same_v<Chosen, ScatterAtomic> ||
                               (Impl::is_on_device<Space> && std::is_same_v<Duplication, ScatterDuplicated>);
    T* const own = is_duplicated ? &copies_(Impl::worker_id<execution_space>(), 0) : first_.data();
    return Impl::ScatterAccess<Target, Operation, is_atomic>{
        Target(first_.impl_tracker(), own, first_.impl_map())};
  }

  /// The first copy.
  original_view_type subview() const { return first_; }
  bool is_allocated() const { return first_.is_allocated(); }

  template <class... Properties>
  void contribute_into(const execution_space& space, const View<Properties...>& total) const {
    if (total.data() == first_.data() && !is_duplicated) return;
    if (total.size() != first_.size()) {
      Impl::throw_runtime_exception("Kokkos::ScatterView \"" + first_.label() + "\" cannot contribute to \"" +
                                    total.label() + "\", whose extents differ.");
    }
    const bool skips_first = total.data() == first_.data();
    parallel_for("Kokkos::ScatterView::ReduceDuplicates [" + first_.label() + "]",
                 RangePolicy<execution_space>(space, 0, first_.size()),
                 [total, skips_first, first = first_, copies = copies_](std::size_t i) {
                   T& sum = Impl::element_at(total, i);
                   const T* const own = &Impl::element_at(first, i);
                   if (!skips_first) Operation::template apply<false>(sum, *own);
                   for (std::size_t copy = 1; copy < copies.extent(0); ++copy)
                     Operation::template apply<false>(sum, own[copy * copies.extent(1)]);
                 });
  }
  template <class... Properties>
  void contribute_into(const View<Properties...>& total) const {
    contribute_into(execution_space(), total);
  }

  void reset(const execution_space& space = {}) { reset_except(space, original_view_type()); }
  template <class... Properties>
  void reset_except(const execution_space& space, const View<Properties...>& kept) {
    const T identity = Operation::template identity<T>();
    if (kept.data() != first_.data()) deep_copy(space, first_, identity);
    if (copies_.extent(0) > 1)
      deep_copy(space, Kokkos::subview(copies_, std::pair(std::size_t{1}, copies_.extent(0)), ALL), identity);
  }
  template <class... Properties>
  void reset_except(const View<Properties...>& kept) {
    reset_except(execution_space(), kept);
  }

  void realloc(KOKKOS_IMPL_EXTENT_PARAMETERS) { allocate(first_.label(), Layout(KOKKOS_IMPL_EXTENTS)); }
  void resize(KOKKOS_IMPL_EXTENT_PARAMETERS) {
    original_view_type total(view_alloc(WithoutInitializing, first_.label()), first_.layout());
    deep_copy(total, Operation::template identity<T>());
    contribute_into(total);
    realloc(KOKKOS_IMPL_EXTENTS);
    Impl::copy_overlap({}, first_, total);
  }
  // Options change nothing: new elements are always the operation's identity.
  template <class Option, class... Extents, Impl::when_resize_option<Option> = 0>
  void realloc(const Option&, Extents... extents) {
    realloc(extents...);
  }
  template <class Option, class... Extents, Impl::when_resize_option<Option> = 0>
  void resize(const Option&, Extents... extents) {
    resize(extents...);
  }

private:
  template <class, class, class, class, class, class>
  friend class ScatterView;

  void allocate(const std::string& label, const Layout& layout) {
    const auto options = view_alloc(WithoutInitializing, label);
    if constexpr (is_duplicated) {
      const typename original_view_type::impl_map_type map(layout);
      // The gap keeps neighbouring threads off each other's cache lines.
      copies_ = decltype(copies_)(options, execution_space().concurrency(),
                                  map.span() + KOKKOS_MEMORY_ALIGNMENT / sizeof(T) + 1);
      first_ = original_view_type(copies_.impl_tracker(), copies_.data(), map);
    } else {
      first_ = original_view_type(options, layout);
    }
    reset();
  }

  original_view_type first_;
  /// A row for each thread, the first of which is `first_`. Empty without duplication.
  View<T**, LayoutRight, device_type> copies_;
};

template <class Operation = ScatterSum, class Duplication = void, class Contribution = void,
          class... Properties>
auto create_scatter_view(const View<Properties...>& original) {
  using Traits = ViewTraits<Properties...>;
  using Space = typename Traits::execution_space;
  using Copies =
      std::conditional_t<std::is_void_v<Duplication>, Impl::DefaultDuplication<Space>, Duplication>;
  using Updates = std::conditional_t<std::is_void_v<Contribution>, Impl::DefaultContribution<Space, Copies>,
                                     Contribution>;
  return ScatterView<typename Traits::data_type, typename Traits::array_layout, typename Traits::device_type,
                     Operation, Copies, Updates>(original);
}
template <class Operation, class... Properties>
auto create_scatter_view(Operation, const View<Properties...>& original) {
  return create_scatter_view<Operation>(original);
}
template <class Operation, class Duplication, class Contribution, class... Properties>
auto create_scatter_view(Operation, Duplication, Contribution, const View<Properties...>& original) {
  return create_scatter_view<Operation, Duplication, Contribution>(original);
}

template <class Total, class... Properties>
void contribute(const Total& total, const ScatterView<Properties...>& parts) {
  parts.contribute_into(total);
}
template <class Space, class Total, class... Properties>
void contribute(const Space& space, const Total& total, const ScatterView<Properties...>& parts) {
  parts.contribute_into(space, total);
}

}  // namespace Experimental

template <class... Properties, class... Extents>
void resize(Experimental::ScatterView<Properties...>& view, Extents... extents) {
  view.resize(extents...);
}
template <class Option, class... Properties, class... Extents, Impl::when_resize_option<Option> = 0>
void resize(const Option& option, Experimental::ScatterView<Properties...>& view, Extents... extents) {
  view.resize(option, extents...);
}
template <class... Properties, class... Extents>
void realloc(Experimental::ScatterView<Properties...>& view, Extents... extents) {
  view.realloc(extents...);
}
template <class Option, class... Properties, class... Extents, Impl::when_resize_option<Option> = 0>
void realloc(const Option& option, Experimental::ScatterView<Properties...>& view, Extents... extents) {
  view.realloc(option, extents...);
}

namespace Experimental {

template <class T>
struct is_scatter_view : std::false_type {};
template <class... Properties>
struct is_scatter_view<ScatterView<Properties...>> : std::true_type {};
template <class T>
inline constexpr bool is_scatter_view_v = is_scatter_view<std::remove_const_t<T>>::value;

}  // namespace Experimental

}  // namespace Kokkos
