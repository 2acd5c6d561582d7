#include "backends/cpu/host_memory.hpp"

#include "backends/cpu/host_processor.hpp"
#include "support/arithmetic.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>

namespace spoke::backend::cpu {
namespace {

constexpr std::size_t cache_line = 64;
constexpr std::size_t smallest_mapped = huge_page / 2;
constexpr std::size_t most_spare_bytes = std::size_t{1} << 30;

// Arrays that all started on a huge page would compete for the same cache sets, and a load from one would
// seem to depend on a store to another whenever their low 12 address bits matched.
constexpr std::size_t stagger = 4096 + 512;
constexpr unsigned stagger_steps = 8;

}  // namespace

std::byte* map_on_huge_page(std::size_t bytes) {
  void* const mapped =
      mmap(nullptr, bytes + huge_page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return nullptr;
  const auto address = reinterpret_cast<std::uintptr_t>(mapped);
  const std::size_t lead = round_up(address, huge_page) - address;
  std::byte* const start = static_cast<std::byte*>(mapped) + lead;
  if (lead != 0) munmap(mapped, lead);
  munmap(start + bytes, huge_page - lead);
  return start;
}

std::byte* host_memory::map(std::size_t bytes) {
  const auto reusable =
      std::find_if(spare_.rbegin(), spare_.rend(), [&](const mapping& m) { return m.bytes == bytes; });
  if (reusable != spare_.rend()) {
    std::byte* const start = reusable->start;
    spare_.erase(std::next(reusable).base());
    spare_bytes_ -= bytes;
    return start;
  }
  std::byte* const start = map_on_huge_page(bytes);
  if (!start) return nullptr;
  madvise(start, bytes, MADV_HUGEPAGE);
  return start;
}

void* host_memory::allocate(std::size_t bytes, std::size_t alignment) {
  alignment = std::max(alignment, cache_line);
  if (bytes < smallest_mapped && alignment < smallest_mapped)
    return std::aligned_alloc(alignment, round_up(bytes, alignment));
  // The kernel might promise this much, and then kill the process that used it.
  if (bytes > physical_memory_bytes() || alignment > physical_memory_bytes()) return nullptr;

  const std::size_t size = round_up(bytes + stagger * stagger_steps + alignment, huge_page);
  const std::lock_guard lock(mutex_);
  std::byte* start = map(size);
  if (!start) {
    keep_at_most(0);
    start = map(size);
  }
  if (!start) return nullptr;
  const std::uintptr_t wanted = reinterpret_cast<std::uintptr_t>(start) + count_++ % stagger_steps * stagger;
  auto* const address = reinterpret_cast<void*>(round_up(wanted, alignment));
  in_use_.emplace(address, mapping{start, size});
  return address;
}

void host_memory::deallocate(void* address) {
  const std::lock_guard lock(mutex_);
  const auto entry = in_use_.extract(address);
  if (!entry) return std::free(address);
  spare_.push_back(entry.mapped());
  spare_bytes_ += entry.mapped().bytes;
  keep_at_most(std::min(most_spare_bytes, physical_memory_bytes() / 16));
}

void host_memory::keep_at_most(std::size_t bytes) {
  auto oldest = spare_.begin();
  for (; spare_bytes_ > bytes; ++oldest) {
    munmap(oldest->start, oldest->bytes);
    spare_bytes_ -= oldest->bytes;
  }
  spare_.erase(spare_.begin(), oldest);
}

}  // namespace spoke::backend::cpu
