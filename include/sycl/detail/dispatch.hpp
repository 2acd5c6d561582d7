// Wraps the user's kernel function in a closure that builds its argument from the position builtins.
#pragma once

#include <spoke/builtins.hpp>
#include <sycl/detail/kernel_sink.hpp>
#include <sycl/detail/reduction_kernel.hpp>
#include <sycl/exception.hpp>
#include <sycl/ext/oneapi/kernel_properties.hpp>
#include <sycl/item.hpp>
#include <sycl/nd_item.hpp>
#include <sycl/nd_range.hpp>
#include <sycl/specialization_id.hpp>

#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

namespace sycl::detail {

struct unnamed_kernel;

template <typename Name, typename Function>
using kernel_name = std::conditional_t<std::is_same_v<Name, unnamed_kernel>, Function, Name>;

/// Names the second form of an nd_range kernel, which is compiled for a device only if it is given an offset.
/// The usual form then knows that its global ids are small and start at zero.
template <typename Name>
struct with_offset;

template <int D>
spoke::launch_shape shape_of(const range<D>& global) noexcept {
  spoke::launch_shape shape;
  shape.dimensions = D;
  for (int d = 0; d < D; ++d) shape.global[D - 1 - d] = global[d];
  return shape;
}

template <int D>
spoke::launch_shape shape_of(const nd_range<D>& space) noexcept {
  spoke::launch_shape shape = shape_of(space.get_global_range());
  for (int d = 0; d < D; ++d) shape.local[D - 1 - d] = space.get_local_range()[d];
  return shape;
}

/// Whether a kernel function takes these arguments, with or without a kernel_handler after them.
template <typename Function, typename... Arguments>
inline constexpr bool takes =
    std::disjunction_v<std::is_invocable<const Function&, Arguments...>,
                       std::is_invocable<const Function&, Arguments&...>,
                       std::is_invocable<const Function&, Arguments..., kernel_handler>>;

template <typename Function, typename... Arguments>
void call(const Function& function, Arguments&&... arguments) {
  if constexpr (!std::is_void_v<typename kernel_properties::embedded<Function>::type>)
    state_embedded_properties<Function>();
  if constexpr (std::is_invocable_v<const Function&, Arguments...>) {
    function(static_cast<Arguments&&>(arguments)...);
  } else if constexpr (std::is_invocable_v<const Function&, Arguments&...>) {
    function(arguments...);
  } else {
    static_assert(
        takes<Function, Arguments...>,
        "A kernel function must be const-callable (not a mutable lambda). It takes nothing in a single task, "
        "an item or id over a range, an nd_item over an nd_range, or a group in parallel_for_work_group, of "
        "the launch's dimensions; then a reference to a reducer for each reduction; then perhaps a "
        "kernel_handler. A sycl::kernel is launched only through a handler, with no kernel name.");
    function(static_cast<Arguments&&>(arguments)..., kernel_handler(internal));
  }
}

/// Calls a range kernel's function with whichever kind of item it takes.
template <int D, typename Function, typename... Reducers>
void call_with_item(const Function& function, const id<D>& position, const range<D>& extent,
                    Reducers&... reducers) {
  detail::call(function, item<D, takes<Function, item<D>, Reducers&...>>(internal, position, extent),
               reducers...);
}

template <typename Function>
struct single_task_closure {
  Function function;

  void operator()() const { detail::call(function); }
};

template <int D, typename Function>
struct range_closure {
  Function function;

  void operator()() const {
    call_with_item(function, from_axes<id<D>, __spoke_global_id>(),
                   from_axes<range<D>, __spoke_global_size>());
  }
};

template <int D, typename Function>
struct offset_range_closure {
  Function function;
  id<D> offset;

  void operator()() const {
    detail::call(function, item<D>(internal, from_axes<id<D>, __spoke_global_id>() + offset,
                                   from_axes<range<D>, __spoke_global_size>(), offset));
  }
};

template <int D, typename Function>
struct nd_range_closure {
  Function function;

  void operator()() const { detail::call(function, nd_item<D>(internal)); }
};

template <int D, typename Function>
struct offset_nd_range_closure {
  Function function;
  id<D> offset;

  void operator()() const { detail::call(function, nd_item<D>(internal, offset)); }
};

template <typename Name, typename Function>
void dispatch_single_task(spoke::command_group& group, const Function& function) {
  set_kernel<spoke::kernel_kind::single_task, kernel_name<Name, Function>>(
      group, single_task_closure<Function>{function}, {});
}

template <typename Name, int D, typename Function>
void dispatch_with_offset(spoke::command_group& group, range<D> extent, id<D> offset,
                          const Function& function) {
  set_kernel<spoke::kernel_kind::range, kernel_name<Name, Function>>(
      group, offset_range_closure<D, Function>{function, offset}, shape_of(extent));
}

template <typename Name, int D, typename Function>
void dispatch(spoke::command_group& group, range<D> extent, const Function& function) {
  set_kernel<spoke::kernel_kind::range, kernel_name<Name, Function>>(
      group, range_closure<D, Function>{function}, shape_of(extent));
}

template <typename Name, int D, typename Function>
void dispatch(spoke::command_group& group, nd_range<D> space, const Function& function) {
  using name = kernel_name<Name, Function>;
  if (space.get_offset() == id<D>())
    set_kernel<spoke::kernel_kind::nd_range, name>(group, nd_range_closure<D, Function>{function},
                                                   shape_of(space));
  else
    set_kernel<spoke::kernel_kind::nd_range, with_offset<name>, name>(
        group, offset_nd_range_closure<D, Function>{function, space.get_offset()}, shape_of(space));
}

template <int D, bool ChosenSize, typename Function>
struct hierarchical_closure {
  Function function;

  void operator()() const {
    __spoke_group_scope();
    detail::call(function, sycl::group<D>(internal, ChosenSize));
  }
};

/// For a hierarchical kernel that leaves the choice to Spoke: 128 work-items, in a shape that suits the usual
/// logical ranges of 16 or more along the last dimension.
template <int D>
range<D> default_group_size() noexcept {
  constexpr std::size_t sizes[3][3] = {{128}, {8, 16}, {2, 4, 16}};
  return make_index<range<D>>([&](int d) { return sizes[D - 1][d]; });
}

template <typename Name, bool ChosenSize, int D, typename Function>
void dispatch_hierarchical(spoke::command_group& group, range<D> groups, range<D> group_size,
                           const Function& function) {
  set_kernel<spoke::kernel_kind::nd_range, kernel_name<Name, Function>>(
      group, hierarchical_closure<D, ChosenSize, Function>{function},
      shape_of(nd_range<D>(groups * group_size, group_size)));
}

template <int D, typename Function>
struct range_reduction_body {
  Function function;
  spoke::index_walk walk;

  template <typename... Reducers>
  void operator()(Reducers&... reducers) const {
    const auto extent = make_index<range<D>>([&](int d) { return walk.extent[D - 1 - d]; });
    walk.for_each<D>([&](std::size_t x, std::size_t y, std::size_t z) {
      const std::size_t by_axis[] = {x, y, z};
      call_with_item(function, make_index<id<D>>([&](int d) { return by_axis[D - 1 - d]; }), extent,
                     reducers...);
    });
  }
};

template <int D, typename Function>
struct nd_range_reduction_body {
  Function function;
  /// The user's range is empty, and one group runs only to store the results.
  bool idle;

  template <typename... Reducers>
  void operator()(Reducers&... reducers) const {
    if (!idle) detail::call(function, nd_item<D>(internal), reducers...);
  }
};

template <typename Name, int D, typename Function, typename... Variables>
void dispatch_reduction(spoke::command_group& group, range<D> extent, const Function& function,
                        const Variables&... variables) {
  const spoke::reduction_plan plan =
      spoke::plan_reduction(group.target_device(), shape_of(extent), (accumulator<Variables>::bytes + ...));
  set_kernel<spoke::kernel_kind::nd_range, kernel_name<Name, Function>>(
      group, reduction_closure(range_reduction_body<D, Function>{function, plan.walk}, variables...),
      with_workspace<Variables...>(plan.shape));
}

template <typename Name, int D, typename Function, typename... Variables>
void dispatch_reduction(spoke::command_group& group, nd_range<D> space, const Function& function,
                        const Variables&... variables) {
  if (space.get_offset() != id<D>())
    throw exception(errc::feature_not_supported,
                    "A kernel with a reduction cannot have the deprecated nd_range offset. Add the offset to "
                    "the global id inside the kernel.");
  const bool idle = space.get_global_range().size() == 0;
  const range<D> local = space.get_local_range();
  const range<D> one_group = local.size() == 0 ? range<D>() + 1 : local;
  set_kernel<spoke::kernel_kind::nd_range, kernel_name<Name, Function>>(
      group, reduction_closure(nd_range_reduction_body<D, Function>{function, idle}, variables...),
      with_workspace<Variables...>(shape_of(idle ? nd_range<D>(one_group, one_group) : space)));
}

template <typename Name, typename Space, typename Arguments, std::size_t... Reductions>
void dispatch_function_first(spoke::command_group& group, const Space& space, const Arguments& arguments,
                             std::index_sequence<Reductions...>) {
  dispatch_reduction<Name>(group, space, std::get<sizeof...(Reductions)>(arguments),
                           std::get<Reductions>(arguments)...);
}

/// One or more reductions, then the kernel function.
template <typename Name, typename Space, typename First, typename... Rest,
          when<(sizeof...(Rest) > 0) && !ext::oneapi::experimental::is_property_list_v<First>> = 0>
void dispatch(spoke::command_group& group, const Space& space, const First& first, const Rest&... rest) {
  dispatch_function_first<Name>(group, space, std::tie(first, rest...),
                                std::make_index_sequence<sizeof...(Rest)>());
}

template <typename Name, typename Space, typename List, typename Arguments, std::size_t... Reductions>
void dispatch_with_properties(spoke::command_group& group, const Space& space, const List& list,
                              const Arguments& arguments, std::index_sequence<Reductions...>) {
  const auto& function = std::get<sizeof...(Reductions)>(arguments);
  dispatch<kernel_name<Name, std::decay_t<decltype(function)>>>(
      group, space, std::get<Reductions>(arguments)..., give_properties(group, list, function));
}

/// Properties, any reductions, then the kernel function.
template <typename Name, typename Space, typename... Values, typename... Rest>
void dispatch(spoke::command_group& group, const Space& space, const property_set<Values...>& list,
              const Rest&... rest) {
  dispatch_with_properties<Name>(group, space, list, std::tie(rest...),
                                 std::make_index_sequence<sizeof...(Rest) - 1>());
}

}  // namespace sycl::detail
