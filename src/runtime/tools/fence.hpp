// The one place where the runtime and the programming models wait for a device, so that tools see each wait
// once, with its cause.
#pragma once

#include <spoke/call_site.hpp>
#include <spoke/tools.hpp>

#include <cstdint>

namespace spoke {

/// Why a thread waits.
struct fence_cause {
  const char* label;
  call_site site{};
};

/// For a launch or a copy that its caller finishes at once. Tools count the wait as that work's own time.
inline constexpr fence_cause end_of_reported_work{nullptr};

/// The 32-bit identifier of the Kokkos Tools interface. Instance 0 stands for the whole device.
constexpr std::uint32_t tool_id(std::uint32_t device, std::uint32_t instance) {
  return tools::identifier{tools::identifier::sycl_type, device, instance}.pack();
}

class reported_fence {
public:
  reported_fence(const fence_cause& cause, std::uint32_t id);
  reported_fence(const reported_fence&) = delete;
  reported_fence& operator=(const reported_fence&) = delete;
  ~reported_fence();

private:
  std::uint64_t handle_;
};

/// Runs `wait`. A fence inside another is part of it, and is not reported.
template <typename Wait>
void fence(const fence_cause& cause, std::uint32_t id, Wait wait) {
  if (!tools::active() || cause.label == nullptr) return wait();
  const reported_fence reported(cause, id);
  wait();
}

}  // namespace spoke
