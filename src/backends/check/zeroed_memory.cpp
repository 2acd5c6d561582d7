// A page of the system that is read and then written faults twice, and the second fault interrupts every
// thread. So a small array is written at once, and a large one has few, huge pages.
#include "backends/check/zeroed_memory.hpp"

#include "backends/cpu/host_memory.hpp"
#include "support/arithmetic.hpp"
#include "support/error.hpp"

#include <sys/mman.h>

#include <atomic>
#include <cstdlib>
#include <cstring>

namespace spoke::backend::check {
namespace {

constexpr std::size_t cache_line = 64;
/// A larger array is probably used only here and there, and huge pages would commit all of it.
constexpr std::size_t most_bytes_in_huge_pages = std::size_t{1} << 30;

[[noreturn]] void refuse(std::size_t bytes) {
  fail(sycl::errc::memory_allocation, "The checking device cannot allocate ", bytes,
       " bytes to watch an allocation. Check a smaller problem.");
}

}  // namespace

void zeroed_memory_deleter::operator()(void* memory) const {
  if (mapped_bytes == 0) return std::free(memory);
  munmap(static_cast<std::byte*>(memory) - reinterpret_cast<std::uintptr_t>(memory) % cpu::huge_page,
         mapped_bytes);
}

zeroed_array<std::byte> allocate_zeroed(std::size_t bytes) {
  if (bytes < cpu::huge_page) {
    void* const memory = std::aligned_alloc(cache_line, round_up(bytes + 1, cache_line));
    if (memory == nullptr) refuse(bytes);
    return {static_cast<std::byte*>(std::memset(memory, 0, bytes)), {0}};
  }
  // Arrays that all started on a huge page would compete for the same cache sets.
  static constinit std::atomic<std::size_t> count{0};
  const std::size_t stagger = count.fetch_add(1, std::memory_order_relaxed) % 61 * 67 * cache_line;
  const std::size_t length = round_up(stagger + bytes, cpu::huge_page);
  std::byte* const start = cpu::map_on_huge_page(length);
  if (start == nullptr) refuse(bytes);
  if (length <= most_bytes_in_huge_pages) madvise(start, length, MADV_HUGEPAGE);
  return {start + stagger, {length}};
}

}  // namespace spoke::backend::check
