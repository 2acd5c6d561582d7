#include "runtime/memory/allocations.hpp"

#include "runtime/devices/device.hpp"
#include "runtime/memory/reports.hpp"
#include "support/error.hpp"
#include "support/immortal.hpp"

#include <spoke/buffer.hpp>

#include <map>
#include <mutex>

namespace spoke {
namespace {

struct registry {
  std::mutex mutex;
  /// Descending, so that lower_bound finds the allocation that starts at or before an address.
  std::map<const void*, allocation, std::greater<>> by_start;
};

constinit thread_local const char* current_label = nullptr;

}  // namespace

tools::allocation_label::allocation_label(const char* label) noexcept
    : outer_(std::exchange(current_label, label)) {}

tools::allocation_label::~allocation_label() { current_label = outer_; }

void* try_allocate(device& owner, sycl::usm::alloc kind, std::size_t bytes, std::size_t alignment,
                   context* usm_context) {
  if (bytes > PTRDIFF_MAX) return nullptr;
  auto* const address = static_cast<std::byte*>(owner.driver().allocate(kind, bytes, alignment));
  if (!address) return nullptr;
  allocation made{
      address, bytes, kind, &owner, ref<context>(usm_context), current_label ? current_label : ""};
  reports::allocated(made);
  registry& all = immortal<registry>();
  const std::lock_guard lock(all.mutex);
  all.by_start.emplace(address, std::move(made));
  return address;
}

std::byte* allocate(device& owner, std::size_t bytes, const char* purpose) {
  const tools::allocation_label label(purpose);
  void* const address = try_allocate(owner, sycl::usm::alloc::device, bytes, buffer_alignment, nullptr);
  if (!address) {
    fail(sycl::errc::memory_allocation, "Cannot allocate ", bytes, " bytes for ", purpose, " on ",
         owner.title(), ", which has ", owner.free_memory(), " of its ", owner.global_mem_size(),
         " bytes free.");
  }
  return static_cast<std::byte*>(address);
}

void deallocate(void* address) {
  registry& all = immortal<registry>();
  std::unique_lock lock(all.mutex);
  const auto entry = all.by_start.extract(address);
  lock.unlock();
  if (!entry) return;
  reports::deallocating(entry.mapped());
  entry.mapped().owner->driver().deallocate(entry.mapped().kind, address, entry.mapped().bytes);
}

bool relabel(const void* address, const char* label) {
  registry& all = immortal<registry>();
  const std::lock_guard lock(all.mutex);
  const auto found = all.by_start.find(address);
  if (found == all.by_start.end()) return false;
  found->second.label = label;
  reports::relabelled(found->second);
  return true;
}

std::optional<allocation> allocation_at(const void* address) {
  registry& all = immortal<registry>();
  const std::lock_guard lock(all.mutex);
  const auto found = all.by_start.lower_bound(address);
  if (found == all.by_start.end() || address >= found->second.address + found->second.bytes)
    return std::nullopt;
  return found->second;
}

}  // namespace spoke
