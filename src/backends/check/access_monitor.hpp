// Judges the accesses of one running kernel, copy or fill against what each block remembers. Each
// thread has its own, and changes a cell only while it holds the cell's page.
//
// Once a cell remembers reads by two work-groups, a write by any group races with one of them, so further
// reads need no record. The cell is then saturated for the rest of the launch, and threads that read it write
// nothing and hold nothing. The same goes for atomics, and for stores of one value.
#pragma once

#include "backends/check/crew.hpp"
#include "backends/check/item_order.hpp"

namespace spoke::backend::check {

struct access {
  const std::byte* address;
  std::size_t bytes;
  format::access_kind kind;
  std::uint32_t site = 0;
  std::uint32_t item = 0;
  /// As in access_record.
  std::uint32_t atomic = 0;
  /// What a plain write will store, if that is known.
  const std::byte* value = nullptr;

  bool writes() const {
    return kind == format::access_kind::write || kind >= format::access_kind::atomic_write;
  }
  bool reads() const {
    return kind != format::access_kind::write && kind != format::access_kind::atomic_write;
  }
};

class access_monitor {
public:
  /// Saturations name their launch in this many bits. Later launches go without, and are better on one
  /// thread.
  static constexpr unsigned launch_bits = 29;
  /// A write may follow two reads by acquiring, and still race with a third.
  static bool saturates(const activity& running) {
    return running.code != nullptr && !running.code->releases && running.number >> launch_bits == 0;
  }

  /// `releases` is null for a copy or a fill.
  access_monitor(session& state, const activity& running, crew::worker& worker, release_log* releases);

  /// Does the work of `touch` if the access is of the commonest sort: plain, to one whole cell of the block
  /// that its site used last, and plainly right. It calls nothing, so that its caller saves few registers.
  template <std::size_t Bytes, bool Writes>
  [[gnu::always_inline]] bool try_touch(const std::byte* address, std::uint32_t site, std::uint32_t item) {
    const window& known = windows_[site];
    const std::size_t offset = address - known.start;
    if (offset >= known.bytes || offset % Bytes != 0 || pages_.is_pressed()) return false;
    shadow_cell& cell = known.cells[offset / Bytes];
    // A work-item that strides is followed by its neighbours, which the processor does not foresee.
    __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(&cell) + 128));
    if (!Writes && cell.saturation.load(std::memory_order_relaxed) == mark_of(saturation::reads)) return true;
    const std::uint64_t word = known.pages[offset >> known.page_shift].word.load(std::memory_order_relaxed);
    if (((word ^ (pages_.ticket() | shadow::level_of(Bytes))) & known.word_mask) != 0) return false;

    access_history& past = cell.history;
    const moment settled = *known.settled;
    const auto is_past = [&](const access_record& earlier) __attribute__((always_inline)) {
      return earlier.time < settled || order.is_own_or_behind_barrier(earlier, item);
    };
    if (!is_past(past.plain_write)) return false;
    const auto now = [&] { return access_record{Writes, 0, site, worker_.clock, item}; };
    if constexpr (Writes) {
      if (!is_past(past.others[0]) || !is_past(past.others[1])) return false;
      std::memset(&known.written[offset], 1, Bytes);
      past = {now(), {}};
    } else {
      if ((past.others[0].writes | past.others[1].writes) != 0 || !known.written[offset]) return false;
      if (is_past(past.others[0])) {
        past.others[0] = now();
        return true;
      }
      if (order.is_of_another_group(past.others[0])) {
        if (saturates_ && past.plain_write.time < settled)
          cell.saturation.store(mark_of(saturation::reads), std::memory_order_relaxed);
      } else if (past.others[0].time < start_ ||
                 (past.others[1].time >= settled && order.is_of_another_group(past.others[1]))) {
        return false;
      }
      past.others[1] = now();
    }
    return true;
  }

  /// For a kernel's access that lies inside `owner`. If it changes a cell, no other thread's access to those
  /// bytes is judged until this thread's next call, by when the kernel has carried the access out.
  void touch(block& owner, const access& now);
  /// For a part of one side of a copy or a fill, which lies inside `owner`.
  void touch_for_transfer(block& owner, const access& now);

  /// The work-item has used a value that it read at one of the kernel's `doubtful_reads`.
  void note_use(std::uint32_t site, std::uint32_t item) {
    worker_.found.note_use({doubtful_positions_[site], item});
  }

  /// For an access that is near `owner` but not inside it, or to memory that has been freed.
  void report_outside(const block& owner, const access& now);
  /// `explain` returns the lines that follow the access's own.
  template <typename Explain>
  void report(const char* kind, const access& now, Explain explain,
              findings::treatment how = findings::treatment::ordinary) {
    worker_.found.add({kind, running_.origin(), now.site}, how, [&] { return describe(now, explain()); });
  }
  static const char* out_of_bounds(const access& now) {
    return now.writes() ? "out-of-bounds write" : "out-of-bounds read";
  }

  item_order order;
  /// Once a group's work-items have parted, its races and unwritten reads are only consequences.
  bool group_has_diverged = false;

private:
  /// What a saturated cell remembers of two work-groups, or of one and an unordered command.
  enum class saturation : std::uint32_t {
    none,
    /// Plain reads.
    reads,
    /// Plain reads of bytes that are not known to be written, so that only a move can go unchecked.
    moves,
    /// Accesses that no atomic load races with.
    loads,
    /// Atomic writes for the whole device.
    updates,
    /// Plain writes of one value from one site.
    stores,
  };

  /// Direct access to the cells, of one size, of the block that a site used last.
  struct alignas(64) window {
    const std::byte* start = nullptr;
    std::size_t bytes = 0;
    shadow_cell* cells = nullptr;
    bool* written = nullptr;
    const moment* settled = nullptr;
    const page* pages = nullptr;
    std::uint64_t page_shift = 0;
    /// The bits of a page's word that must match: all, unless no other thread can reach the block.
    std::uint64_t word_mask = 0;
  };

  std::uint32_t mark_of(saturation sort) const { return launch_mark_ | static_cast<std::uint32_t>(sort); }
  bool is_redundant(const block& owner, const access& now) const;
  bool must_take_pages(const block& owner) const { return !worker_.is_alone && owner.is_shared(); }
  void open_window(const block& owner, const access& now);
  void begin_use(block& owner);
  void check_cells(block& owner, const access& now);
  saturation check_plain_write(const block& owner, access_history& past, const access& now);
  saturation check_other(const block& owner, access_history& past, const access& now, bool is_written);
  bool repeats_write(const access_record& earlier, const access& now) const;
  bool follows_command_of(const access_record& earlier);
  void check_pair(const block& owner, const access_record& earlier, const access& now);
  const verdict& verdict_on(const access_record& earlier, const access& now) const;
  void report_race(const block& owner, const access_record& earlier, const access& now);
  finding describe(const access& now, const std::vector<std::string>& explanation) const;
  access_record record_of(const access& now) const {
    return {now.writes(), now.atomic, now.site, worker_.clock, now.item};
  }

  session& state_;
  const activity& running_;
  crew::worker& worker_;
  page_holder& pages_;
  const moment start_;
  const bool saturates_;
  const std::uint32_t launch_mark_;
  /// The kernel's, or null.
  const std::uint32_t* const doubtful_positions_;
  /// By site.
  std::vector<window> windows_;
  /// By site, once needed: where it last left cells saturated with its stores.
  std::vector<const std::byte*> repeated_stores_;
  /// The last answer of `follows_command_of`.
  moment asked_about_ = 0;
  bool follows_ = true;
};

}  // namespace spoke::backend::check
