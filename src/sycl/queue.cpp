#include <sycl/queue.hpp>

#include "runtime/commands/queue.hpp"
#include "runtime/devices/device.hpp"
#include "support/error.hpp"

#include <algorithm>

namespace sycl {

using detail::backdoor;

queue::queue(const device& target, const property_list& properties)
    : queue(target, async_handler(), properties) {}
queue::queue(const device& target, const async_handler& handler, const property_list& properties)
    : queue(target.get_platform().khr_get_default_context(), target, handler, properties) {}
queue::queue(const context& owner, const device& target, const property_list& properties)
    : queue(owner, target, async_handler(), properties) {}

queue::queue(const context& owner, const device& target, const async_handler& handler,
             const property_list& properties)
    : property_holder(properties) {
  spoke::device& chosen = backdoor::impl(owner).require_member(backdoor::impl(target), "make a queue");
  const bool profiling = has_property<property::queue::enable_profiling>();
  if (profiling && !chosen.has(aspect::queue_profiling)) {
    spoke::fail(errc::feature_not_supported, chosen.title(),
                " lacks aspect::queue_profiling. Leave out enable_profiling.");
  }
  using namespace ext::oneapi::property::queue;
  const bool urgent = has_property<priority_high>();
  if (int{urgent} + int{has_property<priority_normal>()} + int{has_property<priority_low>()} > 1)
    spoke::fail(
        errc::invalid,
        "A queue has one priority. Give only one of priority_low, priority_normal and priority_high.");
  impl_ = spoke::make_ref<spoke::queue>(chosen, backdoor::impl(owner),
                                        spoke::queue_options{is_in_order(), profiling, handler, {}, urgent});
}

device queue::select_in(const context& owner, const std::function<int(const device&)>& score) {
  const std::vector<device> members = owner.get_devices();
  const device best = std::ranges::max(members, {}, score);
  // The selector chooses among all devices, and the context's own win only ties.
  const device overall(score);
  return score(best) >= score(overall) ? best : overall;
}

context info::queue::context::query(subject_type& subject) {
  return backdoor::make<sycl::context>(*subject.line().owner);
}
device info::queue::device::query(subject_type& subject) {
  return backdoor::make<sycl::device>(subject.line().target);
}

// Asking how far the stream has got makes a driver start what it has batched.
void queue::khr_flush() const { impl_->is_empty(); }

bool queue::khr_empty() const { return impl_->is_empty(); }

void queue::wait(spoke::call_site site) { impl_->wait({"sycl::queue::wait", site}); }

void queue::wait_and_throw(spoke::call_site site) {
  wait(site);
  throw_asynchronous();
}

void queue::throw_asynchronous() { impl_->line().errors.deliver(); }

event queue::memcpy(void* to, const void* from, std::size_t bytes, const after& earlier) {
  return submit([&](handler& group) {
    earlier.add_to(group);
    group.memcpy(to, from, bytes);
  });
}

event queue::memset(void* to, int value, std::size_t bytes, const after& earlier) {
  return fill(to, static_cast<unsigned char>(value), bytes, earlier);
}

event queue::fill_pattern(const spoke::fill_command& fill, const after& earlier) {
  return submit([&](handler& group) {
    earlier.add_to(group);
    group.group_.set_fill(fill);
  });
}

event queue::prefetch(const void* address, std::size_t bytes, const after& earlier) {
  return submit([&](handler& group) {
    earlier.add_to(group);
    group.prefetch(address, bytes);
  });
}

event queue::mem_advise(const void* address, std::size_t bytes, int advice, const after& earlier) {
  return submit([&](handler& group) {
    earlier.add_to(group);
    group.mem_advise(address, bytes, advice);
  });
}

event queue::ext_oneapi_submit_barrier() {
  return submit([](handler& group) { group.ext_oneapi_barrier(); });
}

event queue::ext_oneapi_submit_barrier(const std::vector<event>& earlier) {
  return submit([&](handler& group) { group.ext_oneapi_barrier(earlier); });
}

}  // namespace sycl
