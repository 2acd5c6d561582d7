#pragma once

#include <spoke/device.hpp>
#include <sycl/exception.hpp>

#include "support/counted.hpp"

#include <atomic>
#include <vector>

namespace spoke {

/// Devices of one platform that share USM allocations. Any thread may call.
class context final : public counted {
public:
  /// Throws errc::invalid unless there are devices and they share a platform.
  context(std::vector<device*> devices, sycl::async_handler handler);

  const std::vector<device*>& devices() const { return devices_; }
  const sycl::async_handler& handler() const { return handler_; }

  /// The member that stands for `candidate`. Throws errc::invalid, naming `activity`, if there is none.
  device& require_member(const device& candidate, const char* activity) const;

  void note_queue_on(device& member) { latest_ = &member; }
  /// A member that the program uses anyway. Allocating on any other would open it, which takes a GPU's memory
  /// and most of a second.
  device& host_memory_owner() const;

private:
  std::vector<device*> devices_;
  sycl::async_handler handler_;
  std::atomic<device*> latest_{nullptr};
};

}  // namespace spoke
