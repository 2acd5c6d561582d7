// What the checker remembers of the accesses to each byte of a block.
#pragma once

#include "backends/check/page_holder.hpp"
#include "backends/check/zeroed_memory.hpp"
#include "support/spin_lock.hpp"

#include <algorithm>
#include <bit>

namespace spoke::backend::check {

/// Counts commands, barriers and releases. 0 is never. During a command each thread counts on by itself, so
/// two moments of one command can be compared only if they belong to one work-group.
using moment = std::uint64_t;

/// Who touched some bytes, and how. There are three for every word, so it is small.
struct [[gnu::packed, gnu::aligned(4)]] access_record {
  std::uint64_t writes : 1;
  /// 0 for a plain access, or else one more than its spoke::scope.
  std::uint64_t atomic : 3;
  std::uint64_t site : 20;
  moment time : 40;
  /// As in format::work_item::number.
  std::uint32_t item;
};

struct access_history {
  access_record plain_write;
  /// Reads and atomic accesses since then: the oldest that later ones do not follow, and a newer one. The
  /// first may instead be another work-group's plain write of the same value.
  access_record others[2];
};

/// Only the holder of its page may change it, or read its history.
struct shadow_cell {
  access_history history;
  /// Names a launch, and a sort of access that can tell that launch nothing new. See access_monitor.hpp.
  std::atomic<std::uint32_t> saturation;
};

/// A page's cells shrink to fit the narrowest access to it so far, so that neighbouring bytes never seem to
/// race. Each size of cell has an array for the whole block, which never moves. Offsets are in bytes.
class shadow {
public:
  static constexpr std::size_t widest_cell = 16;
  /// What a page's word says of its cells. It is 0 until it has any.
  static constexpr unsigned level_of(std::size_t cell_bytes) { return std::bit_width(cell_bytes); }

  /// Memory that only one thread can reach is one page.
  shadow(std::size_t bytes, bool is_shared);

  unsigned page_shift() const { return page_shift_; }
  std::span<page> pages(std::size_t begin, std::size_t end) const {
    return {&pages_[begin >> page_shift_], &pages_[((end - 1) >> page_shift_) + 1]};
  }

  /// The array of that size, which some page that the caller has seen must have.
  shadow_cell* cells_of_size(std::size_t cell_bytes) const {
    return arrays_[level_of(cell_bytes) - 1].load(std::memory_order_acquire);
  }
  /// 0 if the page has none.
  std::size_t cell_bytes_at(std::size_t offset) const {
    return (1U << (pages_[offset >> page_shift_].word.load(std::memory_order_acquire) & page::level_mask)) /
           2;
  }

  /// Calls `visit(cell, offset)` for cells that cover just those bytes. The caller holds their pages.
  template <typename Visit>
  void for_each_cell(std::size_t begin, std::size_t end, Visit visit) {
    while (begin < end) {
      const std::size_t stop = end_in_page(begin, end);
      std::size_t size = cell_bytes_at(begin);
      if (!fits(size, begin, stop)) size = shrink_cells(begin, stop);
      shadow_cell* cell = cells_of_size(size) + (begin >> std::countr_zero(size));
      for (; begin < stop; begin += size) visit(*cell++, begin);
    }
  }

  /// Whether cells cover just those bytes, and `test(saturation)` is true of each. Any thread may call.
  template <typename Test>
  bool has_saturation(std::size_t begin, std::size_t end, Test test) const {
    while (begin < end) {
      const std::size_t stop = end_in_page(begin, end);
      const std::size_t size = cell_bytes_at(begin);
      if (!fits(size, begin, stop)) return false;
      for (const shadow_cell* cell = cells_of_size(size) + (begin >> std::countr_zero(size)); begin < stop;
           begin += size) {
        if (!test((cell++)->saturation.load(std::memory_order_relaxed))) return false;
      }
    }
    return true;
  }

private:
  static constexpr unsigned levels = std::bit_width(widest_cell);

  std::size_t end_in_page(std::size_t begin, std::size_t end) const {
    return std::min(end, ((begin >> page_shift_) + 1) << page_shift_);
  }
  std::size_t edges(std::size_t begin, std::size_t end) const { return begin | (end == bytes_ ? 0 : end); }
  bool fits(std::size_t cell_bytes, std::size_t begin, std::size_t end) const {
    return cell_bytes != 0 && (edges(begin, end) & (cell_bytes - 1)) == 0;
  }
  /// For the page that has those bytes. Returns the new size.
  std::size_t shrink_cells(std::size_t begin, std::size_t end);
  shadow_cell* make_cells(std::size_t cell_bytes);

  const std::size_t bytes_;
  const unsigned page_shift_;
  const zeroed_array<page> pages_;
  /// By level, from 1.
  std::atomic<shadow_cell*> arrays_[levels]{};
  spin_lock making_;
  zeroed_array<shadow_cell> owned_arrays_[levels];
};

}  // namespace spoke::backend::check
