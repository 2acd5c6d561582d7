#include <sycl/usm.hpp>

#include "runtime/commands/queue.hpp"
#include "runtime/devices/device.hpp"
#include "runtime/memory/usm.hpp"
#include "support/error.hpp"

namespace sycl {

using detail::backdoor;

void* aligned_alloc(std::size_t alignment, std::size_t bytes, const device& owner, const context& where,
                    usm::alloc kind, const property_list&) {
  if (kind == usm::alloc::host) return aligned_alloc_host(alignment, bytes, where);
  return spoke::allocate_usm(backdoor::impl(where), backdoor::impl(owner), kind, bytes, alignment);
}

void* aligned_alloc(std::size_t alignment, std::size_t bytes, const queue& owner, usm::alloc kind,
                    const property_list&) {
  const spoke::timeline& line = backdoor::impl(owner).line();
  return spoke::allocate_usm(*line.owner, line.target, kind, bytes, alignment);
}

void* aligned_alloc_host(std::size_t alignment, std::size_t bytes, const context& where,
                         const property_list&) {
  spoke::context& members = backdoor::impl(where);
  return spoke::allocate_usm(members, members.host_memory_owner(), usm::alloc::host, bytes, alignment);
}

void free(void* address, const context&, spoke::call_site site) {
  spoke::free_usm(address, {"sycl::free", site});
}
void free(void* address, const queue&, spoke::call_site site) {
  spoke::free_usm(address, {"sycl::free", site});
}

usm::alloc get_pointer_type(const void* address, const context& where) {
  const auto found = spoke::usm_allocation_at(address, backdoor::impl(where));
  return found ? found->kind : usm::alloc::unknown;
}

device get_pointer_device(const void* address, const context& where) {
  const auto found = spoke::usm_allocation_at(address, backdoor::impl(where));
  if (!found) spoke::fail(errc::invalid, address, " does not point into a USM allocation of this context.");
  return backdoor::make<device>(found->kind == usm::alloc::host ? *backdoor::impl(where).devices().front()
                                                                : *found->owner);
}

void detail::throw_allocation_failure(std::size_t bytes, const device& owner) {
  spoke::fail(errc::memory_allocation, "A usm_allocator cannot allocate ", bytes, " bytes for ",
              backdoor::impl(owner).title(), '.');
}

}  // namespace sycl
