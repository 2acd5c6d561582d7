#include "runtime/buffers/buffer.hpp"

#include "runtime/commands/queue.hpp"
#include "runtime/devices/device.hpp"
#include "runtime/devices/platform.hpp"
#include "support/error.hpp"

#include <cstring>

namespace spoke {

SPOKE_DEFINE_COUNTED(buffer)
SPOKE_DEFINE_COUNTED(buffer_access)

buffer::~buffer() {
  report_failure_of("destroying a buffer", [this] {
    const fence_cause cause{"sycl::buffer: destructor", site};
    if (write_back && final_data && storage->was_written() && begin != end) {
      // As a write, it also waits for the commands that only read.
      const buffer_use use{begin, end, host_memory, !parent, true};
      host_hold hold = acquire_hold(*storage, use, cause);
      report_failure_of("writing a buffer back",
                        [&] { final_data(storage->address_on(host_device()) + begin); });
      release_hold(std::move(hold));
    } else if (!parent && storage->borrows_memory()) {
      const std::vector<ref<event>> users = users_of(*storage, begin, end);
      if (users.empty()) return;
      fence(cause, users.front()->tool_id(), [&] {
        for (const ref<event>& user : users) user->wait(cause);
      });
    }
  });
}

ref<buffer> make_buffer(std::size_t bytes, buffer_source source, call_site site) {
  void* const home = source.writable ? const_cast<void*>(source.data) : nullptr;
  auto made = make_ref<buffer>(make_ref<buffer_storage>(bytes, std::move(source)), 0, bytes, site);
  if (home) {
    made->final_data = [home, bytes](const void* data) {
      if (data != home) std::memcpy(home, data, bytes);
    };
  }
  return made;
}

ref<buffer> make_sub_buffer(buffer& parent, std::size_t offset, std::size_t bytes, call_site site) {
  auto made = make_ref<buffer>(parent.storage, parent.begin + offset, parent.begin + offset + bytes, site);
  made->parent = ref<buffer>(&parent);
  return made;
}

void set_final_data(buffer& target, std::function<void(const void*)> write) {
  if (!target.parent) target.storage->stop_working_in_place();
  target.final_data = std::move(write);
}

void set_write_back(buffer& target, bool enabled) {
  if (!enabled && !target.parent) target.storage->stop_working_in_place();
  target.write_back = enabled;
}

buffer_access::buffer_access(buffer& source, const access_request& request)
    : storage_(source.storage), begin_(source.begin), end_(source.end), request_(request) {}

buffer_access::~buffer_access() {
  if (hold_) release_hold(std::move(*hold_));
}

buffer_use buffer_access::use_on(const device& user) const {
  return {begin_,
          end_,
          memory_of(user),
          request_.writes,
          !request_.discards,
          user.peers() << first_device_memory};
}

void* buffer_access::address_on(device& user) const {
  std::byte* const start = storage_->address_on(user);
  return start ? start + begin_ + request_.offset : nullptr;
}

std::span<std::byte> buffer_access::whole_on(device& user) const {
  return {storage_->address_on(user) + begin_, end_ - begin_};
}

void buffer_access::hold(buffer& source, call_site site) {
  if (storage_->recordings != 0) {
    fail(
        sycl::errc::invalid,
        "Cannot make a host accessor while commands that use its buffer are being recorded, as they have not "
        "run. Call end_recording first.");
  }
  held_buffer_ = ref<buffer>(&source);
  hold_ = acquire_hold(*storage_, use_on(host_device()), {"sycl::host_accessor", site});
}

ref<buffer_access> make_access(buffer& source, const access_request& request) {
  return make_ref<buffer_access>(source, request);
}

ref<buffer_access> make_host_access(buffer& source, const access_request& request, call_site site,
                                    void*& address) {
  ref<buffer_access> access = make_access(source, request);
  address = access->address_on(host_device());
  access->hold(source, site);
  return access;
}

}  // namespace spoke
