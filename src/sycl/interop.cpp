// get_native, the make_ functions and interop_handle.
#include <sycl/backend.hpp>

#include "runtime/buffers/buffer.hpp"
#include "runtime/commands/queue.hpp"
#include "runtime/devices/device.hpp"
#include "runtime/devices/interop.hpp"
#include "runtime/devices/platform.hpp"
#include "runtime/kernels/kernel.hpp"
#include "support/error.hpp"
#include "sycl/native_handles.hpp"

#include <algorithm>
#include <map>

namespace sycl {

using detail::backdoor;
using spoke::interop_of;
using spoke::backend::counted_handle;

namespace {

std::vector<spoke::device*> devices_of(backend wanted) {
  const auto backends = spoke::all_backends();
  const auto found = std::ranges::find(backends, wanted, &spoke::backend_entry::id);
  return found == backends.end() ? std::vector<spoke::device*>{} : found->open().visible;
}

[[noreturn]] void refuse_native(const char* kind, const char* advice = "") {
  spoke::fail(errc::invalid, "The native ", kind, " has none of the devices that Spoke can use.", advice,
              " Spoke has found:", spoke::describe_search());
}

}  // namespace

void* detail::native_of(backend expected, const platform& object) {
  return interop_of(*backdoor::impl(object).devices().front(), expected).native_platform();
}

void* detail::native_of(backend expected, const device& object) {
  return interop_of(backdoor::impl(object), expected).native_device();
}

void* detail::native_of(backend expected, const context& object) {
  spoke::backend::interop& driver = interop_of(first_device(object), expected);
  return retained(driver, counted_handle::context, driver.native_context());
}

void* detail::native_of(backend expected, const queue& object) {
  const spoke::timeline& line = backdoor::impl(object).line();
  return retained(interop_of(line.target, expected), counted_handle::queue, line.stream->native());
}

void* detail::native_of(backend expected, const event& object) {
  spoke::event* const progress = backdoor::impl_pointer(object);
  if (!progress) return nullptr;
  spoke::backend::interop& driver = interop_of(progress->line()->target, expected);
  // A command that is held back has not reached the driver yet.
  progress->wait_for_scheduler({"sycl::get_native"});
  return retained(driver, counted_handle::event, progress->marker().native());
}

platform detail::platform_of(backend wanted, void* native) {
  for (spoke::device* candidate : devices_of(wanted)) {
    if (interop_of(*candidate, wanted).native_platform() == native)
      return backdoor::make<platform>(candidate->owner());
  }
  refuse_native("platform");
}

device detail::device_of(backend wanted, void* native) {
  for (spoke::device* candidate : devices_of(wanted)) {
    if (interop_of(*candidate, wanted).native_device() == native) return backdoor::make<device>(*candidate);
  }
  spoke::fail(errc::invalid,
              "The native device is none of those that Spoke can use:", spoke::describe_search());
}

context detail::context_of(backend wanted, void* native, const std::vector<device>& members,
                           const async_handler& handler) {
  require_handle(native, "context");
  std::vector<spoke::device*> candidates =
      members.empty() ? devices_of(wanted) : std::vector<spoke::device*>{};
  for (const device& member : members) {
    interop_of(backdoor::impl(member), wanted);
    candidates.push_back(&backdoor::impl(member));
  }
  std::vector<spoke::device*> found = spoke::devices_in(native, candidates);
  if (found.empty()) {
    refuse_native("context",
                  wanted == backend::ext_oneapi_cuda ? " It must be a device's primary context." : "");
  }
  return backdoor::make<context>(*spoke::make_ref<spoke::context>(std::move(found), handler));
}

queue detail::queue_of(backend wanted, void* native, const context& owner, const device* target,
                       const property_list& properties, const async_handler& handler) {
  // CUDA's default stream is null.
  if (wanted != backend::ext_oneapi_cuda) require_handle(native, "queue");
  spoke::context& members = backdoor::impl(owner);
  const std::vector<spoke::device*> candidates =
      target ? std::vector{&members.require_member(backdoor::impl(*target), "make a queue")}
             : members.devices();
  const auto chosen = std::ranges::find_if(
      candidates, [&](spoke::device* d) { return interop_of(*d, wanted).can_adopt(native); });
  if (chosen == candidates.end()) {
    spoke::fail(errc::invalid,
                "The native queue does not belong to this context. Pass make_context its own context.");
  }
  using property::queue::enable_profiling;
  using property::queue::in_order;
  const bool profiling = properties.has_property<enable_profiling>();
  return backdoor::make<queue>(
      spoke::make_ref<spoke::queue>(**chosen, members,
                                    spoke::queue_options{true, profiling, handler, native}),
      profiling ? property_list{in_order(), enable_profiling()} : property_list{in_order()});
}

event detail::event_of(backend wanted, const std::vector<void*>& natives, const context& owner) {
  spoke::backend::interop& driver = interop_of(first_device(owner), wanted);
  queue waiting(owner, backdoor::make<device>(first_device(owner)));
  for (void* native : natives) {
    require_handle(native, "event");
    driver.follow(*backdoor::impl(waiting).line().stream, native);
  }
  return waiting.submit([](handler&) {});
}

buffer<std::byte> detail::buffer_of(backend wanted, void* native, const context& owner,
                                    const event& available, std::size_t element_bytes) {
  require_handle(native, "memory");
  spoke::backend::borrowed_memory memory = interop_of(first_device(owner), wanted).borrow(native);
  available.wait();
  const std::size_t bytes = memory.bytes / element_bytes * element_bytes;
  const std::shared_ptr<std::byte[]> contents = std::make_shared_for_overwrite<std::byte[]>(bytes);
  if (bytes != 0) memory.read(contents.get(), bytes);
  buffer<std::byte> made(contents, range<1>(bytes));
  spoke::set_final_data(backdoor::impl(made),
                        [bytes, write = std::move(memory.write)](const void* data) { write(data, bytes); });
  return made;
}

/// What a running host task's handle refers to.
struct detail::interop_task {
  const spoke::timeline& line;
  const std::vector<spoke::ref<spoke::buffer_access>>& accesses;
  std::map<const void*, std::shared_ptr<void>> memories;
};

void handler::set_interop_task(std::function<void(interop_handle&)> task) {
  group_.set_host_task([task = std::move(task), accesses = group_.device_accesses()] {
    spoke::timeline* const line = spoke::timeline::of_running_command;
    detail::interop_task state{*line, accesses, {}};
    auto handle = backdoor::make<interop_handle>(state);
    const bool has_driver = line->target.driver().interop() != nullptr;
    if (has_driver) line->stream->native();
    task(handle);
    // What the task gave the native queue is part of it.
    if (has_driver)
      spoke::fence({"spoke: a host task's native commands"}, line->id, [&] { line->stream->synchronize(); });
  });
}

void handler::set_native_command(std::function<void(interop_handle&)> enqueue) {
  // Other drivers' memory objects must outlive the commands that use them, as a host task's do.
  if (spoke::backend_of(group_.target_device()) != backend::ext_oneapi_cuda)
    return set_interop_task(std::move(enqueue));
  group_.set_native([enqueue = std::move(enqueue), accesses = group_.device_accesses()] {
    spoke::timeline* const line = spoke::timeline::of_running_command;
    detail::interop_task state{*line, accesses, {}};
    auto handle = backdoor::make<interop_handle>(state);
    line->stream->native();
    enqueue(handle);
  });
}

backend interop_handle::get_backend() const noexcept { return spoke::backend_of(task_->line.target); }

void* interop_handle::native_memory(backend expected, const void* access) const {
  spoke::device& target = task_->line.target;
  spoke::backend::interop& driver = interop_of(target, expected);
  const auto required = std::ranges::find(task_->accesses, access, &spoke::ref<spoke::buffer_access>::get);
  if (required == task_->accesses.end()) {
    spoke::fail(errc::invalid,
                "get_native_mem was given an accessor that its command group has not required. "
                "Construct the accessor with this handler, or pass it to handler::require before host_task.");
  }
  const std::span<std::byte> whole = (*required)->whole_on(target);
  if (whole.empty()) return nullptr;
  std::shared_ptr<void>& native = task_->memories[whole.data()];
  if (!native) native = driver.native_memory(whole.data(), whole.size());
  return native.get();
}

void* interop_handle::native_queue(backend expected) const {
  interop_of(task_->line.target, expected);
  return task_->line.stream->native();
}

void* interop_handle::native_device(backend expected) const {
  return interop_of(task_->line.target, expected).native_device();
}

void* interop_handle::native_context(backend expected) const {
  return interop_of(task_->line.target, expected).native_context();
}

}  // namespace sycl
