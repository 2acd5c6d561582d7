#pragma once

#include <cstddef>
#include <mutex>
#include <unordered_map>
#include <vector>

namespace spoke::backend::cpu {

inline constexpr std::size_t huge_page = std::size_t{2} << 20;

/// Maps zeroed memory that starts on a huge page, or returns null. `bytes` is a whole number of those.
std::byte* map_on_huge_page(std::size_t bytes);

/// Small blocks come from the C library. Large ones are mapped with huge pages and left untouched, so that
/// each page lands near the core that first uses it. Any thread may call.
class host_memory {
public:
  void* allocate(std::size_t bytes, std::size_t alignment);
  void deallocate(void* address);

private:
  struct mapping {
    std::byte* start;
    std::size_t bytes;
  };

  /// Null on failure.
  std::byte* map(std::size_t bytes);
  void keep_at_most(std::size_t bytes);

  std::mutex mutex_;
  std::unordered_map<void*, mapping> in_use_;
  /// Freed mappings, the oldest first. Using one again saves faulting its pages in and clearing them.
  std::vector<mapping> spare_;
  std::size_t spare_bytes_ = 0;
  unsigned count_ = 0;
};

}  // namespace spoke::backend::cpu
