#include "runtime/devices/context.hpp"

#include "runtime/devices/device.hpp"
#include "support/error.hpp"

#include <algorithm>

namespace spoke {

SPOKE_DEFINE_COUNTED(context)

context::context(std::vector<device*> devices, sycl::async_handler handler)
    : devices_(std::move(devices)), handler_(std::move(handler)) {
  if (devices_.empty()) fail(sycl::errc::invalid, "A context needs at least one device.");
  for (const device* member : devices_) {
    if (&member->owner() == &devices_.front()->owner()) continue;
    fail(sycl::errc::invalid, "A context's devices must share a platform, but ", devices_.front()->title(),
         " and ", member->title(),
         " do not. Give each its own context; buffers and events work across contexts.");
  }
}

device& context::host_memory_owner() const {
  if (device* const used = latest_) return *used;
  const auto found = std::ranges::find(devices_, &default_device());
  return found == devices_.end() ? *devices_.front() : **found;
}

device& context::require_member(const device& candidate, const char* activity) const {
  for (device* member : devices_) {
    if (&member->original() == &candidate.original()) return *member;
  }
  fail(sycl::errc::invalid, "Cannot ", activity, " on ", candidate.title(),
       ": the context does not hold that device. Use a context that does.");
}

}  // namespace spoke
