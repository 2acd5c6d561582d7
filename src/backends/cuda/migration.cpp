// The driver does not say where a page is. But taking one back is a major fault of the process, and a page is
// mapped for the host only while the host holds it.
#include "backends/cuda/migration.hpp"

#include "support/arithmetic.hpp"
#include "support/clock.hpp"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

namespace spoke::backend::cuda {
namespace {

/// In less time, or with fewer faults, the host takes back too little to repay looking for it.
constexpr std::uint64_t look_interval_ns = 100'000;
constexpr long fewest_faults = 4;

/// One page in the middle of each slice stands for the rest.
constexpr std::size_t most_slices = 64;
constexpr std::size_t smallest_slice = 256 << 10;

bool is_with_host(const std::byte* address) {
  static const std::size_t page_bytes = sysconf(_SC_PAGESIZE);
  const std::byte* page = address - reinterpret_cast<std::uintptr_t>(address) % page_bytes;
  unsigned char state = 0;
  return mincore(const_cast<std::byte*>(page), 1, &state) == 0 && (state & 1) != 0;
}

std::vector<prefetch_command> parts_with_host(std::span<const std::byte> memory) {
  const std::size_t slice = round_up(divide_up(memory.size(), most_slices), smallest_slice);
  std::vector<prefetch_command> parts;
  bool continues = false;
  for (std::size_t offset = 0; offset < memory.size(); offset += slice) {
    const std::size_t bytes = std::min(slice, memory.size() - offset);
    const bool is_held = is_with_host(&memory[offset + bytes / 2]);
    if (is_held && !continues) parts.push_back({&memory[offset], 0});
    if (is_held) parts.back().bytes += bytes;
    continues = is_held;
  }
  return parts;
}

}  // namespace

void migration::add(std::span<std::byte> memory) {
  const std::lock_guard lock(mutex_);
  allocations_.emplace(memory.data(), allocation{memory});
  ++count_;
  ++astray_;
}

void migration::remove(const void* start) {
  if (count_ == 0) return;
  const std::lock_guard lock(mutex_);
  const auto gone = allocations_.extract(start);
  if (!gone) return;
  --count_;
  if (gone.mapped().where != place::gpu) --astray_;
}

bool migration::may_have_work() {
  if (count_.load(std::memory_order_relaxed) == 0) return false;
  if (now_ns() >= next_look_ns_.load(std::memory_order_relaxed)) notice_use_by_host();
  return astray_.load(std::memory_order_relaxed) != 0;
}

void migration::notice_use_by_host() {
  const std::lock_guard lock(mutex_);
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  next_look_ns_ = now_ns() + look_interval_ns;
  if (usage.ru_majflt - std::exchange(faults_, usage.ru_majflt) < fewest_faults) return;
  for (auto& [start, one] : allocations_) {
    if (one.where == place::gpu) one.where = place::unknown;
  }
  astray_ = allocations_.size();
}

std::vector<prefetch_command> migration::take_parts_to_move(const void* address) {
  const std::lock_guard lock(mutex_);
  const auto found = allocations_.lower_bound(address);
  if (found == allocations_.end()) return {};
  auto& [memory, where] = found->second;
  if (address >= memory.data() + memory.size() || where == place::gpu) return {};
  --astray_;
  // A new allocation's pages may be nowhere yet, and they too would fault.
  if (std::exchange(where, place::gpu) == place::host) return {{memory.data(), memory.size()}};
  return parts_with_host(memory);
}

}  // namespace spoke::backend::cuda
