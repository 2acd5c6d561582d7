#include "runtime/memory/usm.hpp"

#include "runtime/devices/context.hpp"
#include "runtime/devices/device.hpp"
#include "runtime/devices/platform.hpp"
#include "support/error.hpp"

#include <algorithm>
#include <bit>

namespace spoke {

void* allocate_usm(context& where, device& owner, sycl::usm::alloc kind, std::size_t bytes,
                   std::size_t alignment) {
  using sycl::aspect;
  using sycl::usm::alloc;
  if (kind == alloc::unknown) return nullptr;
  device& member = where.require_member(owner, "allocate memory");
  const aspect needed = kind == alloc::host     ? aspect::usm_host_allocations
                        : kind == alloc::device ? aspect::usm_device_allocations
                                                : aspect::usm_shared_allocations;
  if (!owner.has(needed)) {
    fail(sycl::errc::feature_not_supported, owner.title(), " lacks aspect::", name_of(needed),
         ". Use another kind of allocation, or a buffer.");
  }
  if (bytes == 0 || (alignment != 0 && !std::has_single_bit(alignment))) return nullptr;
  return try_allocate(member, kind, bytes, std::max(alignment, alignof(std::max_align_t)), &where);
}

void free_usm(void* address, const fence_cause& cause) {
  if (!address || !checker().note_freeing(address, cause.site)) return;
  const std::optional<allocation> found = allocation_at(address);
  if (!found || !found->usm_context) {
    fail(sycl::errc::invalid, "Cannot free ", address,
         ": it is not a USM allocation, or it has been freed already.");
  }
  if (found->address != address) {
    fail(sycl::errc::invalid, "Cannot free ", address, ": it is ",
         static_cast<std::byte*>(address) - found->address, " bytes into an allocation of ", found->bytes,
         ". Pass the pointer that the allocation returned.");
  }
  fence(cause, tool_id(found->owner->number(), 0), [&] {
    for (device* member : found->usm_context->devices()) member->driver().synchronize();
  });
  deallocate(address);
}

std::optional<allocation> usm_allocation_at(const void* address, const context& where) {
  std::optional<allocation> found = allocation_at(address);
  if (found && found->usm_context.get() != &where) found.reset();
  return found;
}

}  // namespace spoke
