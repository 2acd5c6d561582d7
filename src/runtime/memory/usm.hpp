// Unified shared memory: the allocations that users hold by pointer. Any thread may call.
#pragma once

#include "runtime/memory/allocations.hpp"
#include "runtime/tools/fence.hpp"

namespace spoke {

/// Returns null for 0 bytes, for an alignment that is not 0 or a power of two, and when memory runs out.
/// Throws errc::feature_not_supported if the device lacks the kind, and errc::invalid if it is not in
/// `where`.
void* allocate_usm(context& where, device& owner, sycl::usm::alloc kind, std::size_t bytes,
                   std::size_t alignment);

/// Waits for the commands that the context's devices are running, as one of them may use the memory. Null is
/// ignored; any other pointer that does not start a USM allocation throws errc::invalid.
void free_usm(void* address, const fence_cause& cause);

/// The USM allocation of `where` that holds `address`.
std::optional<allocation> usm_allocation_at(const void* address, const context& where);

}  // namespace spoke
