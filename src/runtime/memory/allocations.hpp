// The one point that every allocation passes: USM, buffers and the runtime's own. Any thread may call.
#pragma once

#include <spoke/device.hpp>
#include <spoke/ref.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

namespace spoke {

struct allocation {
  std::byte* address = nullptr;
  std::size_t bytes = 0;
  sycl::usm::alloc kind = sycl::usm::alloc::unknown;
  device* owner = nullptr;
  /// Set for USM, which users may query and free.
  ref<context> usm_context;
  /// From a tools::allocation_label, if there was one.
  std::string label;
};

/// `bytes` is not 0. Returns null if there is not enough memory.
void* try_allocate(device& owner, sycl::usm::alloc kind, std::size_t bytes, std::size_t alignment,
                   context* usm_context);

/// Device memory for the runtime's own use. Throws errc::memory_allocation, naming `purpose`.
std::byte* allocate(device& owner, std::size_t bytes, const char* purpose);

/// `address` starts an allocation that no command still uses.
void deallocate(void* address);

/// Returns false if no allocation starts at `address`.
bool relabel(const void* address, const char* label);

/// The allocation that holds `address`.
std::optional<allocation> allocation_at(const void* address);

}  // namespace spoke
