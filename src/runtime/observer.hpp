// Where tools attach. Every wait goes through `fence`; commands and allocations each pass one point too.
#pragma once

#include <spoke/call_site.hpp>

#include <atomic>
#include <cstdint>

namespace spoke {

/// Why a thread waits.
struct fence_cause {
  const char* label;
  call_site site{};
};

/// The 32-bit identifier of the Kokkos Tools interface. Instance 0 stands for the whole device.
constexpr std::uint32_t tool_id(std::uint32_t device, std::uint32_t instance) {
  constexpr std::uint32_t sycl_type = 7;
  return sycl_type << 24 | (device & 0x7f) << 17 | (instance & 0x1ffff);
}

/// Called on whichever thread waits, so from several at once.
class observer {
public:
  virtual ~observer() = default;
  /// Returns a handle for `end_fence`.
  virtual std::uint64_t begin_fence(const fence_cause& cause, std::uint32_t id) = 0;
  virtual void end_fence(std::uint64_t handle) = 0;
};

/// Null unless a tool is attached. An observer must outlive every wait that it sees.
extern std::atomic<observer*> active_observer;

/// The one place that waits. `wait` must not fence again, so that nothing is reported twice.
template <typename Wait>
void fence(const fence_cause& cause, std::uint32_t id, Wait&& wait) {
  observer* const tool = active_observer.load(std::memory_order_acquire);
  if (!tool) [[likely]] {
    wait();
    return;
  }
  const struct report {
    observer& tool;
    std::uint64_t handle;
    ~report() { tool.end_fence(handle); }
  } reported{*tool, tool->begin_fence(cause, id)};
  wait();
}

}  // namespace spoke
