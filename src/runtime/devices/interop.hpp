// Devices, as programs that also use their drivers see them.
#pragma once

#include "backends/interface/interop.hpp"

namespace spoke {

/// Throws errc::backend_mismatch unless the device belongs to `expected`, and that has a driver.
backend::interop& interop_of(const device& subject, sycl::backend expected);

/// The devices that work in a native context: those of `candidates` whose own context it is, or else
/// new ones that stand for those that it holds. The same context always gives the same devices.
std::vector<device*> devices_in(backend::native_handle context, const std::vector<device*>& candidates);

}  // namespace spoke
