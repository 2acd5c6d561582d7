#include "runtime/memory/reports.hpp"

#include "runtime/devices/device.hpp"
#include "runtime/devices/platform.hpp"
#include "runtime/tools/events.hpp"
#include "runtime/tools/fence.hpp"
#include "runtime/tools/library.hpp"

namespace spoke {

using namespace tools;

namespace {

constexpr const char* host_space = "Host";

std::uint32_t id_of_memory(const allocation& memory) {
  return reports::place_of(memory, nullptr).space == host_space ? 0 : tool_id(memory.owner->number(), 0);
}

}  // namespace

place reports::place_of(const allocation& memory, const void* address) {
  const auto named = [&](const char* space, const char* source) {
    return place{space, memory.label.empty() ? source : memory.label.c_str(), address};
  };
  if (!memory.owner || (!memory.usm_context && memory.owner->uses_host_memory())) {
    return named(host_space, "host memory");
  }
  if (memory.kind == sycl::usm::alloc::host) return named("SYCLHostUSM", "sycl::malloc_host");
  if (memory.kind == sycl::usm::alloc::shared) return named("SYCLSharedUSM", "sycl::malloc_shared");
  return named("SYCLDeviceUSM", "sycl::malloc_device");
}

void reports::allocated(const allocation& memory) {
  library::start_implicitly();
  if (!active()) return;
  relabelled(memory);
  const runtime_event raised;
  note_allocation(place_of(memory, memory.address), memory.bytes, id_of_memory(memory));
}

void reports::relabelled(const allocation& memory) {
  checker().note_label(memory.address, memory.label, !memory.usm_context);
}

void reports::deallocating(const allocation& memory) {
  if (!active()) return;
  const runtime_event raised;
  note_release(place_of(memory, memory.address), memory.bytes, id_of_memory(memory));
}

void reports::host_block_allocated(const place& where, std::uint64_t bytes) {
  tools::allocated(where, bytes);
  checker().note_host_block(where.address, bytes, where.label);
}

void reports::host_block_deallocating(const place& where, std::uint64_t bytes) {
  tools::deallocated(where, bytes);
  checker().forget_host_block(where.address);
}

void tools::name_memory(const place& where, std::uint64_t bytes) {
  relabel(where.address, where.label) ? note_label(where) : reports::host_block_allocated(where, bytes);
}

void tools::forget_memory(const place& where, std::uint64_t bytes) {
  if (!allocation_at(where.address)) reports::host_block_deallocating(where, bytes);
}

}  // namespace spoke
