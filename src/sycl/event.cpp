#include <sycl/event.hpp>

#include "runtime/commands/queue.hpp"
#include "runtime/commands/scheduler.hpp"
#include "runtime/devices/device.hpp"
#include "support/error.hpp"

namespace sycl {
namespace {

spoke::event& profiled(spoke::event* subject) {
  if (subject) subject->refuse_if_recorded();
  if (!subject || !subject->line()->options.profiling) {
    spoke::fail(errc::invalid,
                "This event has no times. Construct its queue with property::queue::enable_profiling.");
  }
  return *subject;
}

spoke::event::times times_of(spoke::event* subject) {
  if (!profiled(subject).is_complete()) subject->wait({"sycl::event::get_profiling_info"});
  return subject->timing();
}

}  // namespace

event::event() noexcept {
  static std::atomic<std::uintptr_t> count{0};
  serial_ = count.fetch_add(2, std::memory_order_relaxed) | 1;
}

backend event::get_backend() const noexcept {
  return spoke::backend_of(impl_ ? impl_->line()->target : spoke::default_device());
}

std::vector<event> event::get_wait_list() {
  std::vector<event> earlier;
  if (!impl_) return earlier;
  for (spoke::ref<spoke::event>& one : spoke::scheduler::instance().predecessors_of(*impl_)) {
    if (one->line()) earlier.push_back(detail::backdoor::make<event>(std::move(one)));
  }
  return earlier;
}

void event::wait(spoke::call_site site) const {
  if (impl_) impl_->wait({"sycl::event::wait", site});
}

void event::wait_and_throw(spoke::call_site site) const {
  wait(site);
  if (impl_) impl_->line()->errors.deliver_with_followed();
}

void event::wait(const std::vector<event>& events, spoke::call_site site) {
  for (const event& one : events) one.wait(site);
}

void event::wait_and_throw(const std::vector<event>& events, spoke::call_site site) {
  wait(events, site);
  for (const event& one : events) {
    if (one.impl_) one.impl_->line()->errors.deliver_with_followed();
  }
}

info::event_command_status info::event::command_execution_status::query(subject_type& subject) {
  if (subject) subject->refuse_if_recorded();
  if (!subject || subject->is_complete()) return event_command_status::complete;
  return subject->current_stage() == spoke::event::stage::pending ? event_command_status::submitted
                                                                  : event_command_status::running;
}

std::uint64_t info::event_profiling::command_submit::query(subject_type& subject) {
  return profiled(subject).submission_time();
}
std::uint64_t info::event_profiling::command_start::query(subject_type& subject) {
  return times_of(subject).started;
}
std::uint64_t info::event_profiling::command_end::query(subject_type& subject) {
  return times_of(subject).ended;
}

}  // namespace sycl
