// What the functions that give and take a driver's handles share.
#pragma once

#include <sycl/context.hpp>

#include "runtime/devices/context.hpp"
#include "runtime/devices/interop.hpp"
#include "support/error.hpp"

namespace sycl::detail {

inline spoke::device& first_device(const context& owner) { return *backdoor::impl(owner).devices().front(); }

inline void* retained(spoke::backend::interop& driver, spoke::backend::counted_handle kind, void* handle) {
  driver.retain(kind, handle);
  return handle;
}

inline void require_handle(const void* native, const char* kind) {
  if (!native) spoke::fail(errc::invalid, "The native ", kind, " is null.");
}

}  // namespace sycl::detail
