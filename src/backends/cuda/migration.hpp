// Large managed allocations go to the GPU in bulk, ahead of a kernel that captures a pointer into them. Their
// pages would otherwise come one fault at a time.
#pragma once

#include <spoke/command.hpp>

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <span>
#include <vector>

namespace spoke::backend::cuda {

/// Knows which of them may be with the host. It calls no driver, and any thread may call.
class migration {
public:
  void add(std::span<std::byte> allocation);
  /// Does nothing if no allocation starts there.
  void remove(const void* start);

  /// Whether `take_parts_to_move` could return something. It is cheap enough for every launch.
  bool may_have_work();
  /// What the host holds of the allocation that `address` is in. That is taken to be on the GPU from now on.
  std::vector<prefetch_command> take_parts_to_move(const void* address);

private:
  enum class place { gpu, host, unknown };

  struct allocation {
    std::span<std::byte> memory;
    place where = place::host;
  };

  void notice_use_by_host();

  std::mutex mutex_;
  /// By start, descending, so that lower_bound finds the one that could hold an address.
  std::map<const void*, allocation, std::greater<>> allocations_;
  long faults_ = 0;
  /// How many there are, and how many of them may not be on the GPU.
  std::atomic<std::size_t> count_{0};
  std::atomic<std::size_t> astray_{0};
  std::atomic<std::uint64_t> next_look_ns_{0};
};

}  // namespace spoke::backend::cuda
