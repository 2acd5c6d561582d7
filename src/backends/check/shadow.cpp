#include "backends/check/shadow.hpp"

#include <mutex>

namespace spoke::backend::check {
namespace {

/// A small block has small pages, so that threads that each use a part of it seldom want the same one.
constexpr std::size_t fewest_pages = 128;
constexpr std::size_t largest_page = 512;

std::size_t page_bytes(std::size_t bytes, bool is_shared) {
  return is_shared ? std::clamp(std::bit_floor(bytes / fewest_pages), shadow::widest_cell, largest_page)
                   : std::bit_ceil(std::max(bytes, shadow::widest_cell));
}

}  // namespace

shadow::shadow(std::size_t bytes, bool is_shared)
    : bytes_(bytes),
      page_shift_(std::countr_zero(page_bytes(bytes, is_shared))),
      pages_(make_zeroed<page>((bytes >> page_shift_) + 1)) {}

shadow_cell* shadow::make_cells(std::size_t cell_bytes) {
  if (shadow_cell* const made = cells_of_size(cell_bytes)) return made;
  const std::lock_guard lock(making_);
  const unsigned index = level_of(cell_bytes) - 1;
  if (!owned_arrays_[index]) {
    owned_arrays_[index] = make_zeroed<shadow_cell>(bytes_ / cell_bytes + 1);
    arrays_[index].store(owned_arrays_[index].get(), std::memory_order_release);
  }
  return owned_arrays_[index].get();
}

std::size_t shadow::shrink_cells(std::size_t begin, std::size_t end) {
  const std::size_t old_size = cell_bytes_at(begin);
  const std::size_t size = std::size_t{1} << std::countr_zero(edges(begin, end) | widest_cell);
  shadow_cell* const smaller = make_cells(size);
  if (old_size != 0) {
    const std::size_t first = begin >> page_shift_ << page_shift_;
    const std::size_t last = end_in_page(first, bytes_);
    shadow_cell* old = cells_of_size(old_size) + first / old_size;
    shadow_cell* next = smaller + first / size;
    for (std::size_t offset = first; offset < last; ++old) {
      // Other threads may still look at it, and nothing would clear it later.
      old->saturation.store(0, std::memory_order_relaxed);
      for (const std::size_t stop = std::min(offset + old_size, last); offset < stop; offset += size)
        (next++)->history = old->history;
    }
  }
  std::atomic<std::uint64_t>& word = pages_[begin >> page_shift_].word;
  word.store((word.load(std::memory_order_relaxed) & ~page::level_mask) | level_of(size),
             std::memory_order_release);
  return size;
}

}  // namespace spoke::backend::check
