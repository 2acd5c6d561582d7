#pragma once

#include <spoke/command_group.hpp>
#include <sycl/access.hpp>
#include <sycl/buffer.hpp>
#include <sycl/detail/dispatch.hpp>
#include <sycl/detail/element_traits.hpp>
#include <sycl/detail/handle.hpp>
#include <sycl/event.hpp>
#include <sycl/ext/oneapi/device_global.hpp>
#include <sycl/interop_handle.hpp>
#include <sycl/kernel.hpp>

#include <cstddef>
#include <memory>
#include <type_traits>
#include <vector>

namespace sycl {

class queue;

namespace ext::oneapi::experimental {
enum class SPOKE_API graph_state { modifiable, executable };
template <graph_state State = graph_state::modifiable>
class SPOKE_API command_graph;
}  // namespace ext::oneapi::experimental

namespace detail {

/// One side of a copy: a box of elements inside an array.
struct copy_region {
  const void* first;
  box extent;
  box whole;
  std::size_t element_bytes;
};

using modifiable_graph = ext::oneapi::experimental::command_graph<>;
using executable_graph =
    ext::oneapi::experimental::command_graph<ext::oneapi::experimental::graph_state::executable>;

struct handler_extras;
/// Makes them if the handler has none yet.
handler_extras& extras_of(handler& group);

}  // namespace detail

class SPOKE_API handler {
public:
  handler(const handler&) = delete;
  handler& operator=(const handler&) = delete;
  ~handler() {
    if (extras_) discard_extras();
  }

  template <typename T, int D, access_mode Mode, target Target, access::placeholder P>
  void require(const accessor<T, D, Mode, Target, P>& data) {
    require_access(data.part_.data.access.get());
  }

  void depends_on(const event& earlier);
  void depends_on(const std::vector<event>& earlier);

  template <typename Name = detail::unnamed_kernel, typename Function>
  void single_task(const Function& function) {
    detail::dispatch_single_task<Name>(group_, function);
  }

  template <typename Name = detail::unnamed_kernel, typename... Values, typename Function>
  void single_task(const detail::property_set<Values...>& list, const Function& function) {
    single_task<detail::kernel_name<Name, Function>>(detail::give_properties(group_, list, function));
  }

  // One for each number of dimensions, so that a number or a braced list serves as the range.
#define SPOKE_PARALLEL_FOR(D)                                              \
  template <typename Name = detail::unnamed_kernel, typename... Rest>      \
  void parallel_for(range<D> extent, Rest&&... reductions_then_function) { \
    detail::dispatch<Name>(group_, extent, reductions_then_function...);   \
  }                                                                        \
  template <typename Name = detail::unnamed_kernel, typename Function>     \
  void parallel_for(range<D> extent, id<D> offset, Function&& function) {  \
    detail::dispatch_with_offset<Name>(group_, extent, offset, function);  \
  }
  SPOKE_PARALLEL_FOR(1)
  SPOKE_PARALLEL_FOR(2)
  SPOKE_PARALLEL_FOR(3)
#undef SPOKE_PARALLEL_FOR

  template <typename Name = detail::unnamed_kernel, int D, typename... Rest>
  void parallel_for(nd_range<D> space, Rest&&... reductions_then_function) {
    detail::dispatch<Name>(group_, space, reductions_then_function...);
  }

  template <typename Name = detail::unnamed_kernel, int D, typename Function>
  void parallel_for_work_group(range<D> groups, range<D> group_size, const Function& function) {
    detail::dispatch_hierarchical<Name, false>(group_, groups, group_size, function);
  }
  template <typename Name = detail::unnamed_kernel, int D, typename Function>
  void parallel_for_work_group(range<D> groups, const Function& function) {
    detail::dispatch_hierarchical<Name, true>(group_, groups, detail::default_group_size<D>(), function);
  }

  template <typename Name = detail::unnamed_kernel, int D, typename... Values, typename Function>
  void parallel_for_work_group(range<D> groups, range<D> group_size,
                               const detail::property_set<Values...>& list, const Function& function) {
    parallel_for_work_group<detail::kernel_name<Name, Function>>(
        groups, group_size, detail::give_properties(group_, list, function));
  }
  template <typename Name = detail::unnamed_kernel, int D, typename... Values, typename Function>
  void parallel_for_work_group(range<D> groups, const detail::property_set<Values...>& list,
                               const Function& function) {
    parallel_for_work_group<detail::kernel_name<Name, Function>>(
        groups, detail::give_properties(group_, list, function));
  }

  // For kernels from make_kernel. The arguments come before the launch.
  template <typename... Arguments>
  void set_args(Arguments&&... arguments) {
    [[maybe_unused]] int index = 0;
    (set_arg(index++, arguments), ...);
  }
  template <typename T>
  void set_arg(int index, const T& value) {
    static_assert(std::is_trivially_copyable_v<T>,
                  "A native kernel's argument is an accessor, or plain bytes.");
    set_value_argument(index, std::addressof(value), sizeof(T),
                       std::is_pointer_v<T> && !std::is_same_v<T, _cl_mem*>);
  }
  template <typename T, int D, access_mode Mode, target Target, access::placeholder P>
  void set_arg(int index, const accessor<T, D, Mode, Target, P>& data) {
    if constexpr (Target == target::local) {
      set_local_argument(index, data.byte_size());
    } else {
      set_buffer_argument(index, data.part_.data.access.get());
    }
  }
  template <typename T, int D>
  void set_arg(int index, const local_accessor<T, D>& data) {
    set_local_argument(index, data.byte_size());
  }
  // By value, so that each is as good a match as the templates for function objects.
  void single_task(kernel native);
  void parallel_for(range<1> extent, kernel native);
  void parallel_for(range<2> extent, kernel native);
  void parallel_for(range<3> extent, kernel native);
  void parallel_for(nd_range<1> space, kernel native);
  void parallel_for(nd_range<2> space, kernel native);
  void parallel_for(nd_range<3> space, kernel native);

  void use_kernel_bundle(const kernel_bundle<bundle_state::executable>& bundle);

  template <auto& SpecName>
  void set_specialization_constant(detail::constant_type<SpecName> value) {
    set_constant(&SpecName, std::addressof(value), sizeof value);
  }
  template <auto& SpecName>
  detail::constant_type<SpecName> get_specialization_constant() {
    return detail::constant_value<SpecName>(find_constant(&SpecName));
  }

  /// If it takes no argument, its accessors give host memory, even those that were declared for the device.
  template <typename Function>
  void host_task(Function&& function) {
    using callable = std::decay_t<Function>;
    constexpr bool is_plain = std::is_invocable_v<callable&>;
    static_assert(
        std::disjunction_v<std::is_invocable<callable&>, std::is_invocable<callable&, interop_handle&>>,
        "A host task must be callable with no arguments, or with an interop_handle.");
    if constexpr (is_plain) group_.move_accesses_to_host();
    const detail::capture_scope scope(group_);
    if constexpr (is_plain) {
      group_.set_host_task(copyable(std::forward<Function>(function)));
    } else {
      set_interop_task(copyable(std::forward<Function>(function)));
    }
  }

  template <typename Function>
  void ext_codeplay_enqueue_native_command(Function&& function) {
    const detail::capture_scope scope(group_);
    set_native_command(copyable(std::forward<Function>(function)));
  }

  void memcpy(void* to, const void* from, std::size_t bytes) { group_.set_copy({to, from, bytes}); }
  template <typename T>
  void copy(const T* from, T* to, std::size_t count) {
    memcpy(to, from, count * sizeof(T));
  }
  void memset(void* to, int value, std::size_t bytes) { fill(to, static_cast<unsigned char>(value), bytes); }
  template <typename T>
  void fill(void* to, const T& pattern, std::size_t count) {
    group_.set_fill({to, std::addressof(pattern), sizeof(T), count});
  }
  void prefetch(const void* address, std::size_t bytes) { group_.set_prefetch({address, bytes}); }
  /// Advice is optional, and no backend takes any.
  void mem_advise(const void* /*address*/, std::size_t /*bytes*/, int /*advice*/) { group_.set_prefetch({}); }

  template <typename T, int D, access_mode Mode, target Target, access::placeholder P, typename To>
  void copy(const accessor<T, D, Mode, Target, P>& from, To* to) {
    const detail::copy_region source = readable_region(from);
    copy_between(source, {to, source.extent, source.extent, sizeof(T)});
  }
  template <typename From, typename T, int D, access_mode Mode, target Target, access::placeholder P>
  void copy(const From* from, const accessor<T, D, Mode, Target, P>& to) {
    const detail::copy_region destination = writable_region(to);
    copy_between({from, destination.extent, destination.extent, sizeof(T)}, destination);
  }
  template <typename T, int D, access_mode Mode, target Target, access::placeholder P, typename To>
  void copy(const accessor<T, D, Mode, Target, P>& from, std::shared_ptr<To> to) {
    copy(from, to.get());
    keep_alive(std::move(to));
  }
  template <typename From, typename T, int D, access_mode Mode, target Target, access::placeholder P>
  void copy(std::shared_ptr<From> from, const accessor<T, D, Mode, Target, P>& to) {
    copy(from.get(), to);
    keep_alive(std::move(from));
  }
  template <typename T, int D, access_mode Mode, target Target, access::placeholder P, typename ToT, int ToD,
            access_mode ToMode, target ToTarget, access::placeholder ToP>
  void copy(const accessor<T, D, Mode, Target, P>& from,
            const accessor<ToT, ToD, ToMode, ToTarget, ToP>& to) {
    copy_between(readable_region(from), writable_region(to));
  }

  template <typename T, int D, access_mode Mode, target Target, access::placeholder P>
  void fill(const accessor<T, D, Mode, Target, P>& to, const detail::not_deduced<T>& value) {
    fill_region(writable_region(to), std::addressof(value));
  }

  template <typename T, int D, access_mode Mode, target Target, access::placeholder P>
  void update_host(const accessor<T, D, Mode, Target, P>& data) {
    require(data);
    group_.move_accesses_to_host();
    group_.set_host_task([] {});
  }

  template <typename T, typename P>
  void memcpy(const detail::device_global<T, P>& to, const void* from, std::size_t bytes = sizeof(T),
              std::size_t offset = 0) {
    memcpy(part_of_variable(&to, sizeof to, sizeof(T), offset, bytes), from, bytes);
  }
  template <typename T, typename P>
  void memcpy(void* to, const detail::device_global<T, P>& from, std::size_t bytes = sizeof(T),
              std::size_t offset = 0) {
    memcpy(to, part_of_variable(&from, sizeof from, sizeof(T), offset, bytes), bytes);
  }
  template <typename T, typename P>
  void copy(const std::remove_all_extents_t<T>* from, detail::device_global<T, P>& to,
            std::size_t count = detail::element_count<T>, std::size_t first = 0) {
    memcpy(to, from, count * sizeof *from, first * sizeof *from);
  }
  template <typename T, typename P>
  void copy(const detail::device_global<T, P>& from, std::remove_all_extents_t<T>* to,
            std::size_t count = detail::element_count<T>, std::size_t first = 0) {
    memcpy(to, from, count * sizeof *to, first * sizeof *to);
  }

  void ext_oneapi_graph(const detail::executable_graph& graph);

  /// Follows all that the queue holds, or only `earlier`, and holds back all that it is given later.
  void ext_oneapi_barrier() { group_.set_barrier(true); }
  void ext_oneapi_barrier(const std::vector<event>& earlier) {
    depends_on(earlier);
    group_.set_barrier(false);
  }

private:
  friend detail::backdoor;
  friend detail::native_kernel;
  friend queue;
  friend detail::handler_extras& detail::extras_of(handler&);

  explicit handler(spoke::queue& target) noexcept : group_(target), queue_(target) {}
  event submit();

  void discard_extras() noexcept;
  void keep_alive(std::shared_ptr<const void> memory);
  void set_constant(const void* id, const void* value, std::size_t bytes);
  const void* find_constant(const void* id);
  /// Where part of a device_global's value is on this device. Throws errc::invalid if it is not inside the
  /// value.
  void* part_of_variable(const void* variable, std::size_t variable_bytes, std::size_t value_bytes,
                         std::size_t offset, std::size_t bytes);

  /// Copies even a temporary, since that is what points its accessors at their memory.
  template <typename Function>
  static auto copyable(Function&& function) {
    using callable = std::decay_t<Function>;
    if constexpr (std::is_copy_constructible_v<callable>) {
      return callable(function);
    } else {
      return [held = std::make_shared<callable>(std::forward<Function>(function))](auto&... handle) {
        (*held)(handle...);
      };
    }
  }
  void set_value_argument(int index, const void* value, std::size_t bytes, bool is_usm_pointer);
  void set_buffer_argument(int index, spoke::buffer_access* access);
  void set_local_argument(int index, std::size_t bytes);
  void set_interop_task(std::function<void(interop_handle&)> task);

  void set_native_command(std::function<void(interop_handle&)> enqueue);
  void* require_access(spoke::buffer_access* access);
  void copy_between(const detail::copy_region& from, const detail::copy_region& to);
  void fill_region(const detail::copy_region& to, const void* pattern);

  template <typename Accessor>
  detail::copy_region region_of(const Accessor& data) {
    const auto& part = data.part_;
    return {require_access(part.data.access.get()), part.extent, part.whole,
            sizeof(typename Accessor::value_type)};
  }
  template <typename T, int D, access_mode Mode, target Target, access::placeholder P>
  detail::copy_region readable_region(const accessor<T, D, Mode, Target, P>& data) {
    static_assert(Mode != access_mode::write && Mode != access_mode::discard_write,
                  "The source of a copy must be readable.");
    return region_of(data);
  }
  template <typename T, int D, access_mode Mode, target Target, access::placeholder P>
  detail::copy_region writable_region(const accessor<T, D, Mode, Target, P>& data) {
    static_assert(Mode != access_mode::read, "The destination of a copy or a fill must be writable.");
    return region_of(data);
  }

  spoke::command_group group_;
  spoke::command_group* const impl_ = &group_;
  spoke::queue& queue_;
  detail::handler_extras* extras_ = nullptr;
};

}  // namespace sycl
