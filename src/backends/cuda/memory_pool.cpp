#include "backends/cuda/memory_pool.hpp"

#include "support/arithmetic.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace spoke::backend::cuda {
namespace {

using sycl::usm::alloc;

constexpr std::size_t driver_alignment = 256;
/// The driver maps large blocks in pages of this size.
constexpr std::size_t large_page = std::size_t{2} << 20;
/// What is kept is lost to other programs and to CUDA libraries, so it is at most this part of the memory.
constexpr std::size_t spare_divisor = 16;
constexpr std::size_t most_spare_blocks = 256;
/// A smaller managed allocation arrives in a fault or two.
constexpr std::size_t smallest_moved = 256 << 10;

constexpr std::size_t largest_result = 1024;

/// Eight sizes for each doubling, so that requests that differ a little share their blocks.
std::size_t block_size_for(std::size_t bytes) {
  return round_up(bytes, std::clamp(std::bit_floor(bytes) / 8, driver_alignment, large_page));
}

void* allocate_from_driver(alloc kind, std::size_t bytes) {
  void* start = nullptr;
  constexpr status no_room = status::out_of_memory;
  const bool allocated =
      kind == alloc::device ? cuMemAlloc.succeeds_unless(no_room, &start, bytes)
      : kind == alloc::shared
          ? cuMemAllocManaged.succeeds_unless(no_room, &start, bytes, managed_for_every_stream)
          : cuMemHostAlloc.succeeds_unless(no_room, &start, bytes, host_memory_for_every_device);
  return allocated ? start : nullptr;
}

}  // namespace

memory_pool::memory_pool(const gpu& owner, std::size_t device_bytes)
    : device_(owner.handle()),
      device_bytes_(device_bytes),
      has_concurrent_access_(owner.attribute(device_attribute::concurrent_managed_access) != 0) {}

void* memory_pool::take_block(alloc kind, std::size_t bytes) {
  const auto fitting = std::find_if(spare_.rbegin(), spare_.rend(),
                                    [&](const block& one) { return one.kind == kind && one.bytes == bytes; });
  if (fitting != spare_.rend()) {
    void* const start = fitting->start;
    spare_.erase(std::next(fitting).base());
    spare_bytes_ -= bytes;
    return start;
  }
  if (void* start = allocate_from_driver(kind, bytes)) return start;
  keep_at_most(0);
  return allocate_from_driver(kind, bytes);
}

void* memory_pool::allocate(alloc kind, std::size_t bytes, std::size_t alignment) {
  // SYCL lets the host use an allocation while kernels use others. Without this, that faults if it is
  // managed.
  if (kind == alloc::shared && !has_concurrent_access_) kind = alloc::host;
  // The driver would promise any amount of managed memory, and fail only when it was touched.
  if (bytes > device_bytes_ || alignment > device_bytes_) return nullptr;
  const bool is_small_managed = kind == alloc::shared && bytes <= largest_result;
  if (is_small_managed) alignment = std::max(alignment, page_bytes_);
  const std::size_t size = block_size_for((is_small_managed ? page_bytes_ : bytes) +
                                          (alignment > driver_alignment ? alignment : 1));
  const std::lock_guard lock(mutex_);
  void* const start = take_block(kind, size);
  if (!start) return nullptr;
  auto* const address = reinterpret_cast<void*>(round_up(reinterpret_cast<std::uintptr_t>(start), alignment));
  in_use_.emplace(address, block{kind, size, start});
  if (kind == alloc::shared && bytes >= smallest_moved && bytes <= device_bytes_ / 4)
    large_managed_.add({static_cast<std::byte*>(address), bytes});
  if (is_small_managed) small_managed_.emplace(address, false);
  return address;
}

void memory_pool::deallocate(void* address) {
  const std::lock_guard lock(mutex_);
  large_managed_.remove(address);
  if (const auto small = small_managed_.extract(address); small && small.mapped()) {
    cuMemAdvise.unchecked(address, page_bytes_, advice::stop_preferring, host_as_device);
    cuMemAdvise.unchecked(address, page_bytes_, advice::stop_mapping_for, device_);
  }
  const block freed = in_use_.extract(address).mapped();
  // One that is too large to keep goes first, so that it does not push out all the others.
  spare_.insert(freed.bytes > device_bytes_ / spare_divisor ? spare_.begin() : spare_.end(), freed);
  spare_bytes_ += freed.bytes;
  keep_at_most(device_bytes_ / spare_divisor);
}

void memory_pool::keep_at_most(std::size_t bytes) {
  while (spare_bytes_ > bytes || spare_.size() > most_spare_blocks) {
    const block oldest = spare_.front();
    spare_.pop_front();
    spare_bytes_ -= oldest.bytes;
    (oldest.kind == alloc::host ? cuMemFreeHost : cuMemFree).unchecked(oldest.start);
  }
}

std::size_t memory_pool::spare_device_bytes() {
  const std::lock_guard lock(mutex_);
  std::size_t bytes = 0;
  for (const block& one : spare_) bytes += one.kind == alloc::device ? one.bytes : 0;
  return bytes;
}

void memory_pool::expect_result_at(const void* address) {
  const std::byte* page =
      static_cast<const std::byte*>(address) - reinterpret_cast<std::uintptr_t>(address) % page_bytes_;
  const std::lock_guard lock(mutex_);
  const auto small = small_managed_.find(page);
  if (small == small_managed_.end() || std::exchange(small->second, true)) return;
  // These are hints, so a driver that refuses them does no harm.
  cuMemAdvise.unchecked(page, page_bytes_, advice::prefer, host_as_device);
  cuMemAdvise.unchecked(page, page_bytes_, advice::map_for, device_);
}

}  // namespace spoke::backend::cuda
