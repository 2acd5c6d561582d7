// Free functions that submit work (sycl_ext_oneapi_enqueue_functions). Each takes a queue or a handler.
#pragma once

#include <sycl/ext/oneapi/properties.hpp>
#include <sycl/ext/oneapi/work_group_scratch_memory.hpp>
#include <sycl/handler.hpp>
#include <sycl/queue.hpp>

#include <cstddef>
#include <type_traits>
#include <vector>

namespace sycl::detail {

template <typename T>
inline constexpr bool is_launch_range = false;
template <int D>
inline constexpr bool is_launch_range<range<D>> = true;
template <int D>
inline constexpr bool is_launch_range<nd_range<D>> = true;

template <typename Properties>
inline constexpr bool only_launch_properties = false;
template <typename... Values>
inline constexpr bool only_launch_properties<ext::oneapi::experimental::properties<Values...>> =
    (std::is_same_v<Values, ext::oneapi::experimental::work_group_scratch_size> && ...);

/// A handler, or a queue on which each use is a command group of its own.
class submission_target {
public:
  submission_target(handler& group) : group_(&group) {}
  submission_target(const queue& target) : queue_(&target) {}

  template <typename Command>
  void operator()(const Command& command) const {
    if (group_) {
      command(*group_);
    } else {
      const_cast<queue*>(queue_)->submit(command);
    }
  }

private:
  handler* group_ = nullptr;
  const queue* queue_ = nullptr;
};

}  // namespace sycl::detail

namespace sycl::ext::oneapi::experimental {

template <typename Range, typename Properties = empty_properties_t>
class launch_config {
  static_assert(sycl::detail::is_launch_range<Range>,
                "A launch_config holds a sycl::range or a sycl::nd_range.");
  static_assert(
      sycl::detail::only_launch_properties<Properties>,
      "A launch_config takes only launch properties, such as work_group_scratch_size. Give a kernel's own "
      "properties, such as its work-group size, as attributes or by its get(properties_tag).");

public:
  launch_config(Range space, Properties list = {}) : space_(space), properties_(list) {}

  /// Makes `function` the handler's kernel. Reductions come after the function here, and before it in SYCL.
  template <typename Name, typename Function, typename... Reductions>
  void launch(handler& group, const Function& function, Reductions&... reductions) const {
    if constexpr (Properties::template has_property<work_group_scratch_size_key>()) {
      sycl::detail::backdoor::impl(group).set_scratch_bytes(
          properties_.template get_property<work_group_scratch_size_key>().value);
    }
    group.parallel_for<Name>(space_, reductions..., function);
  }

private:
  Range space_;
  Properties properties_;
};

template <typename Range, typename Properties>
struct is_property_key_of<work_group_scratch_size_key, launch_config<Range, Properties>> : std::true_type {};

template <
    typename Range, typename Property,
    std::enable_if_t<
        std::conjunction_v<std::negation<is_property_list<Property>>, is_property_value<Property>>, int> = 0>
launch_config(Range, Property) -> launch_config<Range, properties<Property>>;

template <typename CommandGroup>
event submit_with_event(queue target, CommandGroup&& command_group) {
  return target.submit(command_group);
}
template <typename CommandGroup, typename... Values>
event submit_with_event(queue target, properties<Values...>, CommandGroup&& command_group) {
  static_assert(sizeof...(Values) == 0, "Spoke has no property that applies to a submission.");
  return target.submit(command_group);
}
template <typename CommandGroup>
void submit(queue target, CommandGroup&& command_group) {
  target.submit(command_group);
}
template <typename CommandGroup, typename... Values>
void submit(queue target, properties<Values...> list, CommandGroup&& command_group) {
  experimental::submit_with_event(target, list, command_group);
}

template <typename Name = sycl::detail::unnamed_kernel, typename Function>
void single_task(sycl::detail::submission_target to, const Function& function) {
  to([&](handler& group) { group.single_task<Name>(function); });
}

#define SPOKE_LAUNCH(name, Space)                                                                           \
  template <typename Name = sycl::detail::unnamed_kernel, int D, typename Properties, typename Function,    \
            typename... Reductions>                                                                         \
  void name(sycl::detail::submission_target to, const launch_config<Space<D>, Properties>& config,          \
            const Function& function, Reductions&&... reductions) {                                         \
    to([&](handler& group) { config.template launch<Name>(group, function, reductions...); });              \
  }                                                                                                         \
  template <typename Name = sycl::detail::unnamed_kernel, int D, typename Function, typename... Reductions> \
  void name(sycl::detail::submission_target to, Space<D> space, const Function& function,                   \
            Reductions&&... reductions) {                                                                   \
    experimental::name<Name>(to, launch_config<Space<D>>(space), function, reductions...);                  \
  }
SPOKE_LAUNCH(parallel_for, range)
SPOKE_LAUNCH(nd_launch, nd_range)
#undef SPOKE_LAUNCH

inline void memcpy(sycl::detail::submission_target on, void* to, const void* from, std::size_t bytes) {
  on([&](handler& group) { group.memcpy(to, from, bytes); });
}
template <typename T>
void copy(sycl::detail::submission_target on, const T* from, T* to, std::size_t count) {
  experimental::memcpy(on, to, from, count * sizeof(T));
}
inline void memset(sycl::detail::submission_target on, void* to, int value, std::size_t bytes) {
  on([&](handler& group) { group.memset(to, value, bytes); });
}
template <typename T>
void fill(sycl::detail::submission_target on, T* to, const T& pattern, std::size_t count) {
  on([&](handler& group) { group.fill(to, pattern, count); });
}
inline void prefetch(sycl::detail::submission_target on, void* address, std::size_t bytes) {
  on([&](handler& group) { group.prefetch(address, bytes); });
}
inline void mem_advise(sycl::detail::submission_target on, void* address, std::size_t bytes, int advice) {
  on([&](handler& group) { group.mem_advise(address, bytes, advice); });
}
inline void execute_graph(sycl::detail::submission_target on, const sycl::detail::executable_graph& graph) {
  on([&](handler& group) { group.ext_oneapi_graph(graph); });
}
inline void barrier(sycl::detail::submission_target on) {
  on([](handler& group) { group.ext_oneapi_barrier(); });
}
inline void partial_barrier(sycl::detail::submission_target on, const std::vector<event>& earlier) {
  on([&](handler& group) { group.ext_oneapi_barrier(earlier); });
}

}  // namespace sycl::ext::oneapi::experimental
