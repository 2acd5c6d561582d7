#include "runtime/devices/interop.hpp"

#include "runtime/devices/context.hpp"
#include "runtime/devices/device.hpp"
#include "runtime/devices/platform.hpp"
#include "support/error.hpp"
#include "support/immortal.hpp"

#include <algorithm>
#include <map>

namespace spoke {
namespace {

struct adopted_contexts {
  std::mutex mutex;
  std::map<backend::native_handle, std::vector<device*>> devices;
};

/// They get a platform of their own, because their commands cannot follow those of Spoke's context.
std::vector<device*> stand_ins_for(const std::vector<device*>& originals, backend::native_handle context) {
  std::vector<device*> made;
  platform* home = nullptr;
  for (device* original : originals) {
    std::unique_ptr<backend::device> driver = original->driver().interop()->in_context(context);
    if (!driver) continue;
    if (!home) home = new platform(original->owner());
    made.push_back(new device(std::move(driver), *home, original->ordinal(), original));
  }
  if (home) home->set_devices(made, made);
  return made;
}

}  // namespace

backend::interop& interop_of(const device& subject, sycl::backend expected) {
  backend::interop* const offered = subject.driver().interop();
  if (offered && backend_of(subject) == expected) return *offered;
  fail(sycl::errc::backend_mismatch, "The object belongs to ", subject.title(),
       ", which is not of the backend that the call names. Ask get_backend first, or choose another device.");
}

std::vector<device*> devices_in(backend::native_handle context, const std::vector<device*>& candidates) {
  std::vector<device*> own;
  std::ranges::copy_if(candidates, std::back_inserter(own),
                       [&](const device* d) { return d->driver().interop()->native_context() == context; });
  if (!own.empty()) return own;

  auto& known = immortal<adopted_contexts>();
  const std::lock_guard lock(known.mutex);
  std::vector<device*>& adopted = known.devices[context];
  if (adopted.empty()) adopted = stand_ins_for(candidates, context);
  return adopted;
}

}  // namespace spoke
