// deep_copy. The library moves and fills contiguous memory itself, so a program compiles a kernel only for
// Views that may have gaps or differ in order or type, and only one for each pair of value types.
#pragma once

#include <kokkos/detail/parallel.hpp>
#include <kokkos/detail/subview.hpp>

namespace Kokkos {
namespace Impl {

/// One side of a copy, with its type erased.
struct CopyOperand {
  void* data;
  MemoryKind kind;
  const char* label;
  std::size_t value_bytes;
  unsigned rank = 0;
  std::size_t extent[ARRAY_LAYOUT_MAX_RANK] = {};
  std::size_t stride[ARRAY_LAYOUT_MAX_RANK] = {};
};

/// The dimensions of a copy, the destination's fastest first. There are at least three.
struct CopyLoops {
  struct Loop {
    std::size_t extent;
    std::size_t to_stride;
    std::size_t from_stride;
  };

  unsigned count;
  Loop loops[ARRAY_LAYOUT_MAX_RANK];
  /// The product of the extents from the third on.
  std::size_t layers;
};

/// Assigns element by element where the destination is, which can reach the source.
using AssignElements = void (*)(Instance*, void* to, const void* from, const CopyLoops&);

struct CopyOrder {
  enum { after_everything, on_device, on_host } mode = after_everything;
  Instance* instance = nullptr;
};

/// `assign` may be null if both sides are sure to be contiguous and alike. A source of rank 0 fills the
/// destination. Throws std::runtime_error, naming both labels, if the extents differ.
SPOKE_API void copy_view(const CopyOrder&, const CopyOperand& to, const CopyOperand& from, bool same_type,
                         AssignElements assign);

template <class To, class From>
struct ElementAssignment {
  To* to;
  const From* from;
  CopyLoops shape;

  void assign(std::size_t x_begin, std::size_t x_end, std::size_t y, std::size_t z) const {
    const CopyLoops::Loop* const loops = shape.loops;
    To* to_row = to + y * loops[1].to_stride;
    const From* from_row = from + y * loops[1].from_stride;
#pragma unroll
    for (unsigned r = 2; r < ARRAY_LAYOUT_MAX_RANK; ++r) {
      if (r >= shape.count) continue;
      const std::size_t i =
          r + 1 == shape.count ? z : std::exchange(z, z / loops[r].extent) % loops[r].extent;
      to_row += i * loops[r].to_stride;
      from_row += i * loops[r].from_stride;
    }
    for (std::size_t x = x_begin; x < x_end; ++x)
      to_row[x * loops[0].to_stride] = static_cast<To>(from_row[x * loops[0].from_stride]);
  }

  /// As a kernel.
  void operator()() const {
    assign(__spoke_global_id(0), __spoke_global_id(0) + 1, __spoke_global_id(1), __spoke_global_id(2));
  }

  template <bool OnDevice>
  static void run(Instance* instance, void* to, const void* from, const CopyLoops& shape) {
    const ElementAssignment self{static_cast<To*>(to), static_cast<const From*>(from), shape};
    const std::size_t width = shape.loops[0].extent;
    const std::size_t height = shape.loops[1].extent;
    if constexpr (OnDevice) {
      launch(instance, spoke::slot_of<spoke::kernel_kind::range, ElementAssignment, ElementAssignment>(),
             &self, sizeof self, {{width, height, shape.layers}, {1, 1, 1}, 3}, 0);
    } else {
      constexpr std::size_t elements_worth_a_thread = 1 << 16;
      const std::size_t rows = height * shape.layers;
      const int threads =
          std::clamp<std::size_t>(rows * width / elements_worth_a_thread, 1, host_concurrency());
      Threads::impl_run(threads, [&](std::size_t rank, std::size_t count) {
        for (std::size_t row = rows * rank / count; row < rows * (rank + 1) / count; ++row)
          self.assign(0, width, row % height, row / height);
      });
    }
  }
};

/// Inlining it at every copy would only slow the build.
template <class V>
[[gnu::noinline]] CopyOperand operand_of(const V& view) {
  CopyOperand operand{const_cast<typename V::non_const_value_type*>(view.data()), V::memory_space::impl_kind,
                      view.impl_tracker().label(), sizeof(typename V::value_type), V::traits::rank};
  for (unsigned r = 0; r != operand.rank; ++r) {
    operand.extent[r] = view.extent(r);
    operand.stride[r] = view.stride(r);
  }
  return operand;
}

template <class T>
CopyOperand scalar_operand(const T& value) {
  return {const_cast<T*>(&value), MemoryKind::host, "Scalar", sizeof(T)};
}

template <class V>
inline constexpr bool is_always_contiguous =
    V::traits::rank == 0 || (V::traits::rank == 1 && !std::is_same_v<typename V::array_layout, LayoutStride>);

/// Whether a View's elements may own something on the host, as Views do, which copies of their bytes would
/// free twice. Fills and resize assign such elements. Between two Views, Kokkos too copies bytes.
template <class V>
inline constexpr bool has_owning_elements =
    !std::is_trivially_destructible_v<typename V::value_type> && !is_on_device<typename V::memory_space>;

template <class To, class FromValue, bool FromIsContiguous, bool MustAssign = false>
void copy_into(const CopyOrder& order, const CopyOperand& to, const CopyOperand& from) {
  using ToValue = typename To::value_type;
  static_assert(!std::is_const_v<ToValue>, "deep_copy cannot write to a View of const.");
  constexpr bool same_type = std::is_same_v<ToValue, FromValue> && !MustAssign;
  AssignElements assign = nullptr;
  if constexpr (!same_type || !is_always_contiguous<To> || !FromIsContiguous)
    assign = ElementAssignment<ToValue, FromValue>::template run<is_on_device<typename To::memory_space>>;
  copy_view(order, to, from, same_type, assign);
}

template <class To, class From>
void copy(const CopyOrder& order, const To& to, const From& from) {
  if constexpr (is_view_v<From> && !std::is_same_v<typename To::value_type, From>) {
    static_assert(To::traits::rank == From::traits::rank, "deep_copy needs two Views of the same rank.");
    CopyOperand sides[] = {operand_of(to), operand_of(from)};
    // A source of rank 0 would be read at once, as a scalar is, and not after the space's earlier work.
    if constexpr (From::traits::rank == 0)
      for (CopyOperand& side : sides) side.rank = side.extent[0] = side.stride[0] = 1;
    copy_into<To, typename From::non_const_value_type, is_always_contiguous<From>>(order, sides[0], sides[1]);
  } else {
    const typename To::non_const_value_type value = from;
    copy_into<To, typename To::non_const_value_type, true, has_owning_elements<To>>(order, operand_of(to),
                                                                                    scalar_operand(value));
  }
}

template <class Space>
CopyOrder order_on(const Space& space) {
  return {is_on_device<Space> ? CopyOrder::on_device : CopyOrder::on_host, space.impl_instance()};
}

template <class Space>
using when_execution_space = when<is_execution_space_v<Space>>;

}  // namespace Impl

/// Waits for all earlier work, and is complete when it returns.
template <class... To, class... From>
void deep_copy(const View<To...>& to, const View<From...>& from) {
  Impl::copy({}, to, from);
}
template <class... To>
void deep_copy(const View<To...>& to, typename ViewTraits<To...>::const_value_type& value) {
  Impl::copy({}, to, value);
}
template <class... From>
void deep_copy(typename ViewTraits<From...>::non_const_value_type& value, const View<From...>& from) {
  static_assert(ViewTraits<From...>::rank == 0, "Only a View of rank 0 can be copied to a scalar.");
  Impl::copy_view({}, Impl::scalar_operand(value), Impl::operand_of(from), true, nullptr);
}

/// Follows the space's earlier work, and may still be going on when it returns.
template <class Space, class... To, class... From, Impl::when_execution_space<Space> = 0>
void deep_copy(const Space& space, const View<To...>& to, const View<From...>& from) {
  Impl::copy(Impl::order_on(space), to, from);
}
template <class Space, class... To, Impl::when_execution_space<Space> = 0>
void deep_copy(const Space& space, const View<To...>& to,
               typename ViewTraits<To...>::const_value_type& value) {
  Impl::copy(Impl::order_on(space), to, value);
}
template <class Space, class... From, Impl::when_execution_space<Space> = 0>
void deep_copy(const Space& space, typename ViewTraits<From...>::non_const_value_type& value,
               const View<From...>& from) {
  static_assert(ViewTraits<From...>::rank == 0, "Only a View of rank 0 can be copied to a scalar.");
  Impl::copy_view(Impl::order_on(space), Impl::scalar_operand(value), Impl::operand_of(from), true, nullptr);
}

namespace Impl {

/// The element at a position in the order in which the first index varies fastest.
template <class V>
typename V::reference_type element_at(const V& view, std::size_t position) {
  std::size_t i[ARRAY_LAYOUT_MAX_RANK] = {};
#pragma unroll
  for (unsigned r = 0; r != V::traits::rank; ++r)
    i[r] = r + 1 == V::traits::rank ? position
                                    : std::exchange(position, position / view.extent(r)) % view.extent(r);
  return view.access(i[0], i[1], i[2], i[3], i[4], i[5], i[6], i[7]);
}

template <class To, class From>
void assign_element(const To& to, const From& from, std::size_t position) {
  if constexpr (is_view_v<From>)
    element_at(to, position) = element_at(from, position);
  else
    element_at(to, position) = from;
}

}  // namespace Impl

namespace Experimental {

/// Copies a View, or a value, inside a kernel.
template <class To, class From>
void local_deep_copy(const To& to, const From& from) {
  for (std::size_t i = 0; i < to.size(); ++i) Impl::assign_element(to, from, i);
}
template <class Member, class To, class From>
void local_deep_copy(const Member& team, const To& to, const From& from) {
  team.team_barrier();
  team.template impl_for_each<Impl::Sharers::all>(std::size_t{0}, to.size(),
                                                  [&](std::size_t i) { Impl::assign_element(to, from, i); });
  team.team_barrier();
}

}  // namespace Experimental
}  // namespace Kokkos
