#pragma once

#include <spoke/call_site.hpp>
#include <sycl/context.hpp>
#include <sycl/device.hpp>
#include <sycl/event.hpp>
#include <sycl/handler.hpp>
#include <sycl/property_list.hpp>

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <type_traits>
#include <vector>

namespace sycl {

namespace ext::oneapi::experimental {
enum class queue_state { executing, recording };
}

namespace detail {

/// What a queue's shortcut follows: nothing, an event, or a vector or braced list of them. It lives for one
/// call.
class dependencies {
public:
  dependencies() = default;
  dependencies(const event& one) : first_(&one), count_(1) {}
  dependencies(const std::vector<event>& many) : first_(many.data()), count_(many.size()) {}
  dependencies(const std::initializer_list<event>& many) : first_(many.begin()), count_(many.size()) {}

  void add_to(handler& group) const {
    for (std::size_t i = 0; i < count_; ++i) group.depends_on(first_[i]);
  }

private:
  const event* first_ = nullptr;
  std::size_t count_ = 0;
};

template <typename First>
using unless_dependencies = when<!std::is_same_v<std::decay_t<First>, event> &&
                                 !std::is_same_v<std::decay_t<First>, std::vector<event>> &&
                                 !std::is_same_v<std::decay_t<First>, std::initializer_list<event>>>;

}  // namespace detail

class SPOKE_API queue : public detail::property_holder, detail::compared_by_identity<queue> {
  using after = detail::dependencies;
  template <typename Context>
  using when_context = detail::when<std::is_convertible_v<const Context&, const context&>>;

public:
  static constexpr auto property_owner = detail::property_owner::queue;

  queue() : queue(device()) {}
  explicit queue(const property_list& properties) : queue(device(), properties) {}
  explicit queue(const async_handler& handler, const property_list& properties = {})
      : queue(device(), handler, properties) {}
  explicit queue(const device& target, const property_list& properties = {});
  explicit queue(const device& target, const async_handler& handler, const property_list& properties = {});
  explicit queue(const context& owner, const device& target, const property_list& properties = {});
  explicit queue(const context& owner, const device& target, const async_handler& handler,
                 const property_list& properties = {});

  template <typename Selector, detail::when_selector<Selector> = 0>
  explicit queue(const Selector& selector, const property_list& properties = {})
      : queue(device(selector), properties) {}
  template <typename Selector, detail::when_selector<Selector> = 0>
  explicit queue(const Selector& selector, const async_handler& handler, const property_list& properties = {})
      : queue(device(selector), handler, properties) {}
  // The context is deduced and tested first. Otherwise a generic lambda that follows a device as its
  // async_handler would be tried as a selector, and its body would not compile.
  template <typename Context, typename Selector, when_context<Context> = 0,
            detail::when_selector<Selector> = 0>
  explicit queue(const Context& owner, const Selector& selector, const property_list& properties = {})
      : queue(owner, selector, async_handler(), properties) {}
  template <typename Context, typename Selector, when_context<Context> = 0,
            detail::when_selector<Selector> = 0>
  explicit queue(const Context& owner, const Selector& selector, const async_handler& handler,
                 const property_list& properties = {})
      : queue(owner, select_in(owner, std::cref(selector)), handler, properties) {}

  backend get_backend() const noexcept { return get_device().get_backend(); }
  context get_context() const { return get_info<info::queue::context>(); }
  device get_device() const { return get_info<info::queue::device>(); }
  bool is_in_order() const { return has_property<property::queue::in_order>(); }
  void khr_flush() const;
  bool khr_empty() const;
  bool ext_oneapi_empty() const { return khr_empty(); }

  template <typename Param>
  typename Param::return_type get_info() const {
    return Param::query(*impl_);
  }

  template <typename CommandGroup>
  event submit(CommandGroup&& command_group) {
    handler group(*impl_);
    command_group(group);
    return group.submit();
  }
  /// SYCL leaves it open whether the secondary queue is ever used. It is not.
  template <typename CommandGroup>
  event submit(CommandGroup&& command_group, const queue& /*secondary*/) {
    return submit(command_group);
  }

  void wait(spoke::call_site site = spoke::call_site::here());
  void wait_and_throw(spoke::call_site site = spoke::call_site::here());
  void throw_asynchronous();

  template <typename Name = detail::unnamed_kernel, typename Function>
  event single_task(const after& earlier, const Function& function) {
    handler group(*impl_);
    earlier.add_to(group);
    group.single_task<Name>(function);
    return group.submit();
  }
  template <typename Name = detail::unnamed_kernel, typename... Values, typename Function>
  event single_task(const after& earlier, const detail::property_set<Values...>& list,
                    const Function& function) {
    return submit([&](handler& group) {
      earlier.add_to(group);
      group.single_task<Name>(list, function);
    });
  }
  template <typename Name = detail::unnamed_kernel, typename... Values, typename Function>
  event single_task(const detail::property_set<Values...>& list, const Function& function) {
    return single_task<Name>(after(), list, function);
  }
  template <typename Name = detail::unnamed_kernel, typename Function>
  event single_task(const Function& function) {
    return single_task<Name>(after(), function);
  }

#define SPOKE_PARALLEL_FOR(Space, ...)                                                   \
  template <typename Name = detail::unnamed_kernel, __VA_ARGS__, typename... Rest>       \
  event parallel_for(Space space, const after& earlier, First&& first, Rest&&... rest) { \
    handler group(*impl_);                                                               \
    earlier.add_to(group);                                                               \
    group.parallel_for<Name>(space, first, rest...);                                     \
    return group.submit();                                                               \
  }                                                                                      \
  template <typename Name = detail::unnamed_kernel, __VA_ARGS__, typename... Rest,       \
            detail::unless_dependencies<First> = 0>                                      \
  event parallel_for(Space space, First&& first, Rest&&... rest) {                       \
    handler group(*impl_);                                                               \
    group.parallel_for<Name>(space, first, rest...);                                     \
    return group.submit();                                                               \
  }
  SPOKE_PARALLEL_FOR(range<1>, typename First)
  SPOKE_PARALLEL_FOR(range<2>, typename First)
  SPOKE_PARALLEL_FOR(range<3>, typename First)
  SPOKE_PARALLEL_FOR(nd_range<D>, int D, typename First)
#undef SPOKE_PARALLEL_FOR

  event memcpy(void* to, const void* from, std::size_t bytes, const after& earlier = {});
  event memset(void* to, int value, std::size_t bytes, const after& earlier = {});
  event prefetch(const void* address, std::size_t bytes, const after& earlier = {});
  event mem_advise(const void* address, std::size_t bytes, int advice, const after& earlier = {});
  template <typename T>
  event copy(const T* from, T* to, std::size_t count, const after& earlier = {}) {
    return memcpy(to, from, count * sizeof(T), earlier);
  }
  template <typename T>
  event fill(void* to, const T& pattern, std::size_t count, const after& earlier = {}) {
    return fill_pattern({to, std::addressof(pattern), sizeof(T), count}, earlier);
  }

  // With placeholder accessors.
  template <typename From, typename To,
            detail::when<std::is_copy_constructible_v<From> && std::is_copy_constructible_v<To>> = 0>
  event copy(From from, To to) {
    return submit([&](handler& group) { group.copy(from, to); });
  }
  template <typename Accessor, typename T>
  event fill(const Accessor& to, const T& value) {
    return submit([&](handler& group) { group.fill(to, value); });
  }
  template <typename Accessor>
  event update_host(const Accessor& data) {
    return submit([&](handler& group) { group.update_host(data); });
  }

#define SPOKE_VARIABLE_COPY(name, whole, First, Second)                                     \
  template <typename T, typename P>                                                         \
  event name(First first, Second second, std::size_t count = whole, std::size_t offset = 0, \
             const after& earlier = {}) {                                                   \
    return submit([&](handler& group) {                                                     \
      earlier.add_to(group);                                                                \
      group.name(first, second, count, offset);                                             \
    });                                                                                     \
  }
#define SPOKE_VARIABLE detail::device_global<T, P>&
  SPOKE_VARIABLE_COPY(memcpy, sizeof(T), SPOKE_VARIABLE, const void*)
  SPOKE_VARIABLE_COPY(memcpy, sizeof(T), void*, const SPOKE_VARIABLE)
  SPOKE_VARIABLE_COPY(copy, detail::element_count<T>, const std::remove_all_extents_t<T>*, SPOKE_VARIABLE)
  SPOKE_VARIABLE_COPY(copy, detail::element_count<T>, const SPOKE_VARIABLE, std::remove_all_extents_t<T>*)
#undef SPOKE_VARIABLE
#undef SPOKE_VARIABLE_COPY

  ext::oneapi::experimental::queue_state ext_oneapi_get_state() const;
  detail::modifiable_graph ext_oneapi_get_graph() const;
  event ext_oneapi_graph(const detail::executable_graph& graph, const after& earlier = {});

  event ext_oneapi_submit_barrier();
  event ext_oneapi_submit_barrier(const std::vector<event>& earlier);

private:
  friend detail::backdoor;
  queue(detail::backdoor, spoke::ref<spoke::queue> impl, const property_list& properties)
      : property_holder(properties), impl_(std::move(impl)) {}
  const void* identity() const { return impl_.get(); }
  static device select_in(const context& owner, const std::function<int(const device&)>& score);
  event fill_pattern(const spoke::fill_command& fill, const after& earlier);

  spoke::ref<spoke::queue> impl_;
};

}  // namespace sycl

template <>
struct std::hash<sycl::queue> : sycl::detail::identity_hash {};
