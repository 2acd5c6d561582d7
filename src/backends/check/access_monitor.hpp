// Judges the accesses of one running kernel, copy or fill against what each block remembers.
#pragma once

#include "backends/check/item_order.hpp"
#include "backends/check/session.hpp"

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
  access_monitor(session& state, const activity& running);

  /// Does the work of `touch` if the access is of the commonest sort: plain, to one whole cell of the block
  /// that its site used last, and plainly right. It calls nothing, so that its caller saves few registers.
  template <std::size_t Bytes, bool Writes>
  [[gnu::always_inline]] bool try_touch(const std::byte* address, std::uint32_t site, std::uint32_t item) {
    const block::window& known = windows_[site];
    const std::size_t offset = address - known.start;
    if (offset >= known.bytes || offset % Bytes != 0) return false;
    shadow_cell& cell = known.cells[offset / Bytes];
    const moment settled = *known.settled;
    const auto is_past = [&](const access_record& earlier) {
      return earlier.time < settled || order.is_own_or_behind_barrier(earlier, item);
    };
    if (!is_past(cell.plain_write)) return false;
    const access_record now{Writes, 0, site, state_.clock, item};
    if constexpr (Writes) {
      if (!is_past(cell.others[0]) || !is_past(cell.others[1])) return false;
      std::memset(&known.written[offset], 1, Bytes);
      cell = {now, {}};
    } else {
      if ((cell.others[0].writes | cell.others[1].writes) != 0 || !known.written[offset]) return false;
      cell.others[is_past(cell.others[0]) ? 0 : 1] = now;
    }
    return true;
  }

  /// For an access that lies inside `owner`.
  void touch(block& owner, const access& now);
  /// For one side of a copy or a fill. Returns how many of the bytes it may use.
  std::size_t touch_block(const std::byte* address, std::size_t bytes, format::access_kind kind);

  /// The work-item has used a value that it read at one of the kernel's `doubtful_reads`.
  void note_use(std::uint32_t site, std::uint32_t item);
  /// Reports what had to wait until the kernel's end.
  void conclude();

  /// For an access that is near `owner` but not inside it, or to memory that has been freed.
  void report_outside(const block& owner, const access& now);
  /// `explain` returns the lines that follow the access's own.
  template <typename Explain>
  void report(const char* kind, const access& now, Explain explain,
              findings::treatment how = findings::treatment::ordinary) {
    state_.found.add({kind, running_.origin(), now.site}, how, [&] { return describe(now, explain()); });
  }
  static const char* out_of_bounds(const access& now) {
    return now.writes() ? "out-of-bounds write" : "out-of-bounds read";
  }

  item_order order;
  /// Once a group's work-items have parted, its races and unwritten reads are only consequences.
  bool group_has_diverged = false;

private:
  /// A race with a read whose value may go unused.
  struct doubtful_race {
    finding as_problem;
    finding as_note;
    /// Each has a site and a work-item.
    std::set<std::pair<std::uint32_t, std::uint32_t>> reads = {};
    std::uint64_t count = 0;
  };

  void begin_use(block& owner);
  void check_cells(block& owner, const access& now);
  bool repeats_write(const access_record& earlier, const access& now) const;
  bool follows_command_of(const access_record& earlier);
  void check_pair(const block& owner, const access_record& earlier, const access& now);
  const verdict& verdict_on(const access_record& earlier, const access& now) const;
  bool may_go_unused(std::uint32_t site) const;
  void report_race(const block& owner, const access_record& earlier, const access& now);
  finding describe(const access& now, const std::vector<std::string>& explanation) const;
  access_record record_of(const access& now) const {
    return {now.writes(), now.atomic, now.site, state_.clock, now.item};
  }

  session& state_;
  const activity& running_;
  const moment start_;
  /// By site.
  std::vector<block::window> windows_;
  /// By site, and then by work-item.
  std::vector<std::vector<bool>> uses_;
  std::map<finding_key, doubtful_race> doubtful_races_;
  /// The last answer of `follows_command_of`.
  moment asked_about_ = 0;
  bool follows_ = true;
};

}  // namespace spoke::backend::check
