// The checking device's address space. Blocks lie megabytes apart and an address is never used twice, so an
// address alone tells an overflow, a use after free and a host pointer apart.
#pragma once

#include "backends/check/block.hpp"
#include "format/check_abi.hpp"

#include <deque>

namespace spoke::backend::check {

class heap {
public:
  /// Throws errc::memory_allocation if the process may not reserve the address space.
  heap();

  /// Null once the address space is used up.
  block* allocate(std::size_t bytes, std::size_t alignment, std::string title, reachable_by reach);
  /// Gives the pages back. The block stays, to be named in reports.
  void release(block& freed);

  /// Local memory has slots that each launch fills again, checked_local_spacing apart. Each worker has so
  /// many.
  static constexpr std::size_t local_slot_count = 1024;
  std::byte* local_slot(unsigned worker, std::size_t slot) const {
    return base_ + (worker * local_slot_count + slot) * granule + granule / 2;
  }

  /// The allocation that holds `address`, or that it is just outside.
  block* near(const void* address) const {
    const std::size_t offset =
        reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(base_);
    return offset < capacity ? owners_[offset / granule] : nullptr;
  }

private:
  static constexpr std::size_t granule = format::checked_local_spacing;
  static constexpr std::size_t capacity = std::size_t{1} << 44;

  std::byte* const base_;
  block** const owners_;
  std::size_t used_granules_ = page_holder::most * local_slot_count;
  std::deque<block> blocks_;
};

}  // namespace spoke::backend::check
