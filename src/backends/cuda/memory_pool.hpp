#pragma once

#include "backends/cuda/gpu.hpp"
#include "backends/cuda/migration.hpp"
#include "backends/interface/backend.hpp"

#include <unistd.h>

#include <list>
#include <mutex>
#include <unordered_map>

namespace spoke::backend::cuda {

/// Device, managed and pinned memory. The driver takes up to milliseconds to allocate or free, so freed
/// blocks are kept for the next request of their size. Any thread that has entered the GPU may call.
class memory_pool {
public:
  memory_pool(const gpu& owner, std::size_t device_bytes);

  /// No allocation ends where another starts, so a pointer belongs to one at most. Null if memory is short.
  void* allocate(sycl::usm::alloc kind, std::size_t bytes, std::size_t alignment);
  void deallocate(void* address);

  /// Device memory that is kept, and that the driver therefore counts as used.
  std::size_t spare_device_bytes();

  migration& large_managed() { return large_managed_; }

  /// A reduction is about to store its result at `address`. If that is in a small managed allocation, the
  /// host will read it next, and moving its page there and back would take longer than most kernels. So it
  /// stays with the host from now on, and the GPU writes across the bus.
  void expect_result_at(const void* address);

private:
  struct block {
    sycl::usm::alloc kind;
    std::size_t bytes;
    void* start;
  };

  void* take_block(sycl::usm::alloc kind, std::size_t bytes);
  void keep_at_most(std::size_t bytes);

  const int device_;
  const std::size_t device_bytes_;
  const std::size_t page_bytes_ = sysconf(_SC_PAGESIZE);
  const bool has_concurrent_access_;

  std::mutex mutex_;
  std::unordered_map<void*, block> in_use_;
  /// The oldest first.
  std::list<block> spare_;
  std::size_t spare_bytes_ = 0;
  migration large_managed_;
  /// Each small managed allocation starts a page of its own. The value is whether it stays with the host.
  std::unordered_map<const void*, bool> small_managed_;
};

}  // namespace spoke::backend::cuda
