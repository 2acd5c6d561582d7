// The memory spaces, and the records through which Views share an allocation.
#include "kokkos/memory.hpp"

#include <kokkos/detail/view_allocation.hpp>

#include "kokkos/errors.hpp"
#include "kokkos/instance.hpp"
#include "runtime/commands/queue.hpp"
#include "runtime/devices/device.hpp"
#include "runtime/devices/platform.hpp"
#include "runtime/memory/reports.hpp"
#include "runtime/memory/usm.hpp"
#include "support/immortal.hpp"

#include <atomic>
#include <cstring>
#include <optional>
#include <unordered_map>

namespace Kokkos::Impl {
namespace {

using sycl::usm::alloc;

/// A GPU's widest memory transaction.
constexpr std::size_t alignment = 128;

/// HostSpace memory is not USM, so the runtime does not know of it, and the checking device can tell when a
/// kernel touches it.
class HostHeap {
public:
  void* allocate(const char* label, std::size_t bytes) {
    void* const address = spoke::host_device().driver().allocate(alloc::host, bytes, alignment);
    if (!address) return nullptr;
    spoke::reports::host_block_allocated({name_of(MemoryKind::host), label, address}, bytes);
    const std::lock_guard lock(mutex_);
    blocks_.emplace(address, Block{label, bytes});
    return address;
  }

  void deallocate(void* address) {
    std::unique_lock lock(mutex_);
    const Block block = std::move(blocks_.extract(address).mapped());
    lock.unlock();
    spoke::reports::host_block_deallocating({name_of(MemoryKind::host), block.label.c_str(), address},
                                            block.bytes);
    spoke::host_device().driver().deallocate(alloc::host, address, block.bytes);
  }

  struct Block {
    std::string label;
    std::size_t bytes;
  };

  std::optional<Block> find(void* address) {
    const std::lock_guard lock(mutex_);
    const auto found = blocks_.find(address);
    return found == blocks_.end() ? std::nullopt : std::optional(found->second);
  }

private:
  std::mutex mutex_;
  std::unordered_map<void*, Block> blocks_;
};

HostHeap& host_heap() { return spoke::immortal<HostHeap>(); }

void* allocate_usm(MemoryKind kind, Instance& on, const char* label, std::size_t bytes) {
  const alloc usm = kind == MemoryKind::device   ? alloc::device
                    : kind == MemoryKind::shared ? alloc::shared
                                                 : alloc::host;
  const spoke::tools::allocation_label labelled(label);
  return spoke::allocate_usm(*on.queue.line().owner, on.device, usm, bytes, alignment);
}

struct KnownBlock : HostHeap::Block {
  bool is_usm;
};

KnownBlock block_at(void* address) {
  if (auto block = host_heap().find(address)) return {std::move(*block), false};
  const std::optional<spoke::allocation> usm = spoke::allocation_at(address);
  if (!usm || usm->address != address)
    stop("Kokkos cannot free ", address, ": Kokkos did not allocate it, or it has been freed already.");
  return {{usm->label, usm->bytes}, true};
}

struct Record : RecordHead {
  Record(const AllocationRequest& request, void* data, spoke::backend::device* pinned_by)
      : RecordHead{},
        full_label(request.label),
        data(data),
        count(request.count),
        destroy(request.destroy),
        pinned_by(pinned_by) {
    full_label.copy(label, sizeof label - 1);
  }

  std::atomic<int> owners{1};
  const std::string full_label;
  void* const data;
  const std::size_t count;
  void (*const destroy)(const char*, void*, std::size_t);
  /// The driver that holds the record's own memory, if kernels can read it.
  spoke::backend::device* const pinned_by;
};

Record* record_of(std::uintptr_t bits) { return reinterpret_cast<Record*>(bits & ~(alignof(Record) - 1)); }

constinit thread_local int counting_pauses = 0;

}  // namespace

void* allocate(MemoryKind kind, Instance* instance, const char* label, std::size_t bytes) {
  require_initialized("allocate", label);
  if (bytes == 0) return nullptr;
  void* const address = kind == MemoryKind::host ? host_heap().allocate(label, bytes)
                                                 : allocate_usm(kind, resolve(instance), label, bytes);
  if (!address) {
    refuse("Kokkos cannot allocate ", bytes, " bytes for \"", label, "\" in the ", name_of(kind),
           " memory space: ",
           bytes > PTRDIFF_MAX / 2 ? "was an extent negative?" : "there is not enough memory.");
  }
  return address;
}

void deallocate(void* address) {
  if (!address) return;
  if (!spoke::allocation_at(address) && !spoke::checker().note_freeing(address, spoke::call_site())) return;
  const KnownBlock block = block_at(address);
  require_initialized("free", block.label.c_str());
  fence_all("Kokkos: fence before deallocate");
  block.is_usm ? spoke::deallocate(address) : host_heap().deallocate(address);
}

void* reallocate(MemoryKind kind, void* address, std::size_t bytes) {
  if (!address) return allocate(kind, nullptr, "no-label", bytes);
  const KnownBlock old = block_at(address);
  void* const moved = allocate(kind, nullptr, old.label.c_str(), bytes);
  copy_bytes(moved, address, std::min(bytes, old.bytes));
  deallocate(address);
  return moved;
}

void copy_bytes(void* to, const void* from, std::size_t bytes) {
  fence_all("Kokkos::deep_copy: raw memory, pre copy fence");
  resolve(nullptr).run(spoke::copy_command{to, from, bytes});
  fence(nullptr, "Kokkos::deep_copy: raw memory, post copy fence");
}

Tracker::Tracker(const AllocationRequest& request, void*& data) {
  std::size_t bytes = 0;
  if (__builtin_mul_overflow(request.count, request.value_bytes, &bytes)) bytes = SIZE_MAX;
  data = allocate(request.kind, request.instance, request.label, bytes);
  spoke::backend::device* const driver =
      request.is_checked ? &resolve(request.instance).device.driver() : nullptr;
  void* const place =
      driver ? driver->allocate(alloc::host, sizeof(Record), alignment) : operator new(sizeof(Record));
  if (!place) throw std::bad_alloc();
  bits_ = reinterpret_cast<std::uintptr_t>(new (place) Record(request, data, driver)) | counted |
          (driver ? readable : 0);
}

std::uintptr_t Tracker::share(std::uintptr_t bits) noexcept {
  if (counting_pauses != 0) return bits & ~counted;
  record_of(bits)->owners.fetch_add(1, std::memory_order_relaxed);
  return bits;
}

void Tracker::give_up(std::uintptr_t bits) noexcept {
  Record* const record = record_of(bits);
  if (record->owners.fetch_sub(1, std::memory_order_acq_rel) != 1) return;
  if (record->data) {
    require_initialized("free", record->full_label.c_str());
    if (record->destroy) {
      fence_all("Kokkos::View::destruction before deallocate");
      record->destroy(record->full_label.c_str(), record->data, record->count);
    }
    deallocate(record->data);
  }
  spoke::backend::device* const driver = record->pinned_by;
  record->~Record();
  driver ? driver->deallocate(alloc::host, record, sizeof(Record)) : operator delete(record);
}

int Tracker::owners(std::uintptr_t bits) noexcept { return bits == 0 ? 0 : record_of(bits)->owners.load(); }

const char* Tracker::full_label(std::uintptr_t bits) noexcept {
  return bits == 0 ? "" : record_of(bits)->full_label.c_str();
}

Tracker::Pause::Pause() noexcept { ++counting_pauses; }
Tracker::Pause::~Pause() { --counting_pauses; }

AllocationOptions::AllocationOptions() noexcept = default;
AllocationOptions::AllocationOptions(const AllocationOptions&) = default;
AllocationOptions& AllocationOptions::operator=(const AllocationOptions&) = default;
AllocationOptions::~AllocationOptions() = default;

void AllocationOptions::set_label(const char* text, const char* suffix) { label.assign(text).append(suffix); }
void AllocationOptions::set_device(const SYCL& space) noexcept { device = space; }

void check_rank(const char* label, const std::size_t (&given)[ARRAY_LAYOUT_MAX_RANK],
                const std::size_t* static_extents, unsigned rank) {
  const unsigned count = std::ranges::find(given, no_extent) - given;
  const unsigned dynamic = std::count(static_extents, static_extents + rank, 0);
  // A View may be left empty by giving no extent, and generic code pads its lists with zeros or ones.
  const auto is_real = [](std::size_t extent) { return extent > 1; };
  if ((count != 0 && count < dynamic) ||
      (count > rank && std::any_of(given + rank, given + count, is_real))) {
    stop("Kokkos::View \"", label, "\" has rank ", rank, " with ", dynamic, " extents to set, but was given ",
         spell(given, count), '.');
  }
  for (unsigned r = dynamic; r < std::min(count, rank); ++r) {
    if (given[r] == static_extents[r] || given[r] == 0) continue;
    stop("Kokkos::View \"", label, "\" was given the extent ", given[r], " for dimension ", r,
         ", which its type fixes at ", static_extents[r], '.');
  }
}

void zero_view(const AllocationRequest& request, void* data, bool on_device, std::uint32_t tool_id) {
  const std::string label =
      spoke::tools::active() ? spoke::concat("Kokkos::View::initialization [", request.label, "] via memset")
                             : "";
  const spoke::tools::kernel_scope reported(spoke::tools::pattern::parallel_for, label.c_str(), tool_id);
  const std::byte zero{};
  const std::size_t bytes = request.count * request.value_bytes;
  if (on_device)
    resolve(request.instance).run(spoke::fill_command{data, &zero, 1, bytes});
  else
    fill_on_host(data, &zero, 1, bytes);
}

}  // namespace Kokkos::Impl
