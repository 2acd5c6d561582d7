#pragma once

#include <spoke/device.hpp>
#include <sycl/exception.hpp>

#include "runtime/counted.hpp"

#include <vector>

namespace spoke {

/// Devices of one platform that share USM allocations. It never changes.
class context final : public counted {
public:
  /// Throws errc::invalid unless there are devices and they share a platform.
  context(std::vector<device*> devices, sycl::async_handler handler);

  const std::vector<device*>& devices() const { return devices_; }
  const sycl::async_handler& handler() const { return handler_; }

  /// The member that stands for `candidate`. Throws errc::invalid, naming `activity`, if there is none.
  device& require_member(const device& candidate, const char* activity) const;

private:
  std::vector<device*> devices_;
  sycl::async_handler handler_;
};

}  // namespace spoke
