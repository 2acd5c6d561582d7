#include "backends/check/heap.hpp"

#include "support/arithmetic.hpp"
#include "support/error.hpp"

#include <sys/mman.h>

#include <algorithm>

namespace spoke::backend::check {
namespace {

/// Only the pages that are touched use memory.
void* reserve(std::size_t bytes, void* fixed_start = nullptr) {
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (fixed_start != nullptr ? MAP_FIXED : 0);
  void* start = mmap(fixed_start, bytes, PROT_READ | PROT_WRITE, flags, -1, 0);
  if (start == MAP_FAILED) {
    fail(sycl::errc::memory_allocation, "it cannot reserve ", bytes >> 20, " MB of address space (",
         std::strerror(errno), "). Lift `ulimit -v`, and let the system overcommit memory.");
  }
  madvise(start, bytes, MADV_NOHUGEPAGE);
  madvise(start, bytes, MADV_DONTDUMP);
  return start;
}

}  // namespace

heap::heap()
    : base_(static_cast<std::byte*>(reserve(capacity))),
      owners_(static_cast<block**>(reserve(capacity / granule * sizeof(void*)))) {}

block* heap::allocate(std::size_t bytes, std::size_t alignment, std::string title, reachable_by reach) {
  // An index that is wrong by a whole array's length should still land beside its own allocation.
  const std::size_t margin = std::max({bytes, 2 * std::min(alignment, capacity), granule / 4});
  if (margin > capacity) return nullptr;
  const std::size_t granules = (bytes + 3 * margin + granule - 1) / granule;
  if (granules > capacity / granule - used_granules_) return nullptr;

  // Arrays that all started on a page would compete for the same cache sets.
  void* start = base_ + used_granules_ * granule + margin + blocks_.size() % 16 * 256;
  std::size_t room = bytes + margin - 4096;
  std::align(std::max<std::size_t>(alignment, 256), bytes, start, room);
  block& added = blocks_.emplace_back(static_cast<std::byte*>(start), bytes, std::move(title), reach);
  std::fill_n(owners_ + used_granules_, granules, &added);
  used_granules_ += granules;
  return &added;
}

void heap::release(block& freed) {
  // A fresh mapping over whole granules gives back their page tables too.
  std::byte* const first = base_ + (freed.start() - base_) / granule * granule;
  reserve(round_up(freed.start() + freed.room_at(freed.start()) - first, granule), first);
  freed.release();
}

}  // namespace spoke::backend::check
