#include "backends/check/access_monitor.hpp"

#include "support/error.hpp"

namespace spoke::backend::check {
namespace {

using format::access_kind;

constexpr const char* scope_names[] = {"work_item", "sub_group", "work_group", "device", "system"};

/// Such as "read at a.cpp:7 by work-item 3".
std::string describe_side(const activity& by, const access_record& side) {
  const char* const verb = !side.writes ? "read" : side.atomic != 0 ? "update" : "write";
  const std::string deed =
      side.atomic == 0 ? verb : concat("atomic ", verb, " (", scope_names[side.atomic - 1], " scope)");
  if (by.code == nullptr) return concat(deed, " by ", by.name());
  return concat(deed, at(by.location(side.site)), " by ", by.item_name(side.item));
}

std::string describe_memory(const block& owner, const access& now) {
  return concat("memory: ", now.bytes, now.bytes == 1 ? " byte" : " bytes", " at offset ",
                now.address - owner.start(), " of ", owner.description());
}

/// For access_record::atomic.
bool reaches_all_groups(std::uint32_t atomic) { return atomic > static_cast<std::uint32_t>(scope::device); }

}  // namespace

access_monitor::access_monitor(session& state, const activity& running, crew::worker& worker,
                               release_log* releases)
    : order(releases, worker.clock, running.start, running.group_size(),
            running.code != nullptr ? running.code->facts.sub_group_width : 1),
      state_(state),
      running_(running),
      worker_(worker),
      pages_(worker.pages),
      start_(running.start),
      saturates_(saturates(running)),
      launch_mark_(saturates_ ? running.number << (32 - launch_bits) : 0),
      doubtful_positions_(running.code != nullptr ? running.code->doubtful_positions.data() : nullptr),
      windows_(running.code != nullptr ? running.code->facts.check.sites.size() : 0) {}

void access_monitor::begin_use(block& owner) {
  const std::lock_guard lock(owner.first_use);
  if (owner.last_use.load(std::memory_order_relaxed) == start_) return;
  while (!owner.users.empty() && state_.commands.precedes(owner.users.back()->command, running_.command)) {
    owner.users.pop_back();
  }
  // Local memory and a workspace have been settled for this launch already.
  if (owner.settled < start_) owner.settled = owner.users.empty() ? start_ : 1;
  owner.users.push_back(&running_);
  owner.last_use.store(start_, std::memory_order_release);
}

bool access_monitor::is_redundant(const block& owner, const access& now) const {
  if (!saturates_ || !owner.is_shared()) return false;
  const std::size_t begin = owner.offset_of(now.address);
  const auto all_cells = [&](auto test) {
    return owner.cells().has_saturation(begin, begin + now.bytes, test);
  };
  if (now.kind == access_kind::write) {
    return now.value != nullptr && !repeated_stores_.empty() && repeated_stores_[now.site] == now.address &&
           all_cells([&](std::uint32_t mark) { return mark == mark_of(saturation::stores); }) &&
           std::memcmp(now.address, now.value, now.bytes) == 0;
  }
  if (now.atomic != 0) {
    return reaches_all_groups(now.atomic) && all_cells([&](std::uint32_t mark) {
             return mark == mark_of(saturation::updates) ||
                    (!now.writes() &&
                     (mark == mark_of(saturation::loads) || mark == mark_of(saturation::reads)));
           });
  }
  bool is_any_written = false;
  return all_cells([&](std::uint32_t mark) {
           is_any_written |= mark == mark_of(saturation::reads);
           return mark == mark_of(saturation::reads) || mark == mark_of(saturation::moves);
         }) &&
         (is_any_written || now.kind == access_kind::move);
}

void access_monitor::open_window(const block& owner, const access& now) {
  const shadow& cells = owner.cells();
  if (now.atomic != 0 || windows_[now.site].start == owner.start() ||
      cells.cell_bytes_at(owner.offset_of(now.address)) != now.bytes)
    return;
  windows_[now.site] = {owner.start(),
                        owner.room_at(owner.start()) & -now.bytes,
                        cells.cells_of_size(now.bytes),
                        owner.written(),
                        &owner.settled,
                        cells.pages(0, 1).data(),
                        cells.page_shift(),
                        must_take_pages(owner) ? UINT64_MAX : page::level_mask};
}

void access_monitor::touch(block& owner, const access& now) {
  if (owner.last_use.load(std::memory_order_acquire) != start_) begin_use(owner);
  const std::size_t begin = owner.offset_of(now.address);
  do {
    if (is_redundant(owner, now)) return open_window(owner, now);
  } while (must_take_pages(owner) && !pages_.take(owner.cells().pages(begin, begin + now.bytes)));

  if (now.reads() && now.kind != access_kind::move && !owner.is_any_written(now.address, now.bytes) &&
      !group_has_diverged) {
    const auto explain = [&] {
      return std::vector<std::string>{describe_memory(owner, now),
                                      "Nothing has written these bytes. Set them first."};
    };
    report("read of uninitialised memory", now, explain, findings::treatment::held);
  }
  if (now.writes()) owner.set_written(now.address, now.bytes);
  check_cells(owner, now);
  open_window(owner, now);
}

void access_monitor::touch_for_transfer(block& owner, const access& now) {
  if (running_.command == 0) return;
  if (owner.last_use.load(std::memory_order_acquire) != start_) begin_use(owner);
  const std::size_t begin = owner.offset_of(now.address);
  while (must_take_pages(owner) && !pages_.take(owner.cells().pages(begin, begin + now.bytes))) {
  }
  check_cells(owner, now);
  if (must_take_pages(owner)) pages_.let_go();
}

void access_monitor::check_cells(block& owner, const access& now) {
  const std::size_t begin = owner.offset_of(now.address);
  owner.cells().for_each_cell(begin, begin + now.bytes, [&](shadow_cell& cell, std::size_t offset) {
    const saturation sort =
        now.kind == access_kind::write
            ? check_plain_write(owner, cell.history, now)
            : check_other(owner, cell.history, now, saturates_ && owner.written()[offset]);
    cell.saturation.store(saturates_ ? mark_of(sort) : 0, std::memory_order_relaxed);
  });
}

access_monitor::saturation access_monitor::check_plain_write(const block& owner, access_history& past,
                                                             const access& now) {
  const auto is_live = [&](const access_record& earlier) { return earlier.time >= owner.settled; };
  const bool is_repeat = is_live(past.plain_write) && repeats_write(past.plain_write, now);
  // What a group does next must still race with another group's store, whichever of the two came last.
  access_record witness{};
  for (const access_record* earlier : {&past.plain_write, &past.others[0], &past.others[1]}) {
    if (!is_live(*earlier)) continue;
    if (!order.is_of_another_group(*earlier)) {
      if (!is_repeat) check_pair(owner, *earlier, now);
    } else if (repeats_write(*earlier, now)) {
      witness = *earlier;
    } else {
      check_pair(owner, *earlier, now);
    }
  }
  past = {record_of(now), {witness, {}}};
  if (witness.time == 0) return saturation::none;
  repeated_stores_.resize(windows_.size());
  repeated_stores_[now.site] = now.address;
  return saturation::stores;
}

access_monitor::saturation access_monitor::check_other(const block& owner, access_history& past,
                                                       const access& now, bool is_written) {
  const auto is_live = [&](const access_record& earlier) { return earlier.time >= owner.settled; };
  const access_record record = record_of(now);
  if (is_live(past.plain_write)) check_pair(owner, past.plain_write, now);
  for (const access_record& other : past.others) {
    if (is_live(other) && (other.writes || record.writes)) check_pair(owner, other, now);
  }

  auto& [first, second] = past.others;
  // A settled atomic write would keep later reads off the quick path.
  if (!is_live(second)) second = {};
  // If groups ran one after another, the other group's would be the first, where this one's cannot evict it.
  if (order.is_of_another_group(second) && !order.is_of_another_group(first) && first.time >= start_)
    std::swap(first, second);
  if (!is_live(first) || order.has_met(first, now.item) ||
      (first.time < start_ && follows_command_of(first))) {
    first = record;
    return saturation::none;
  }
  second = record;

  const bool has_two_sides = first.time < start_ || order.is_of_another_group(first);
  const bool follows_write =
      !is_live(past.plain_write) || (past.plain_write.time < start_ && follows_command_of(past.plain_write));
  if (!has_two_sides || !follows_write) return saturation::none;
  const auto both = [&](auto test) { return test(past.others[0]) && test(past.others[1]); };
  if (both([](const access_record& side) { return !side.writes && side.atomic == 0; }))
    return is_written ? saturation::reads : saturation::moves;
  if (!is_written) return saturation::none;
  if (both([](const access_record& side) { return side.writes && reaches_all_groups(side.atomic); }))
    return saturation::updates;
  return both([](const access_record& side) { return !side.writes || reaches_all_groups(side.atomic); })
             ? saturation::loads
             : saturation::none;
}

/// Work-items that store the same value with the same instruction get the same result on every device. Kokkos
/// programs count on that, since all of a thread's vector lanes run its code.
bool access_monitor::repeats_write(const access_record& earlier, const access& now) const {
  return now.value != nullptr && earlier.time >= start_ && earlier.site == now.site &&
         !order.has_met(earlier, now.item) && std::memcmp(now.address, now.value, now.bytes) == 0;
}

bool access_monitor::follows_command_of(const access_record& earlier) {
  if (asked_about_ != earlier.time) {
    asked_about_ = earlier.time;
    follows_ = state_.commands.precedes(state_.activity_at(earlier.time).command, running_.command);
  }
  return follows_;
}

void access_monitor::check_pair(const block& owner, const access_record& earlier, const access& now) {
  const bool same_launch = earlier.time >= start_;
  const scope needed = same_launch ? order.common_scope(earlier.item, now.item) : scope::device;
  if (std::min<std::uint32_t>(earlier.atomic, now.atomic) > static_cast<std::uint32_t>(needed)) return;
  const bool ordered = same_launch ? order.has_met(earlier, now.item) || order.was_acquired(earlier, now.item)
                                   : follows_command_of(earlier);
  if (!ordered && !group_has_diverged) report_race(owner, earlier, now);
}

const verdict& access_monitor::verdict_on(const access_record& earlier, const access& now) const {
  const vocabulary& words = running_.words();
  if (earlier.time < start_) return words.between_commands;
  if (!running_.has_groups()) return words.between_items;
  if (order.common_scope(earlier.item, now.item) == scope::device) return words.between_groups;
  const std::uint32_t row_length = running_.shape.local_size[0];
  if (words.inside_row.kind != nullptr && earlier.item / row_length == now.item / row_length)
    return words.inside_row;
  const std::vector<std::string>& lines = running_.code->facts.check.sites;
  const bool is_one_place =
      earlier.site == now.site || (!lines[now.site].empty() && lines[earlier.site] == lines[now.site]);
  return is_one_place ? words.inside_group_at_one_place : words.inside_group;
}

void access_monitor::report_race(const block& owner, const access_record& earlier, const access& now) {
  const activity& other = earlier.time >= start_ ? running_ : state_.activity_at(earlier.time);
  const auto describe_both = [&](const char* advice) {
    finding text = describe(now, {describe_memory(owner, now), advice});
    text.locations.insert(other.location(earlier.site));
    text.kernels.push_back(other.title());
    // The earlier side comes first, and one kernel is named once.
    if (&other != &running_ && other.code != nullptr)
      text.lines.insert(text.lines.begin(), "  in " + other.name());
    text.lines.insert(text.lines.begin(), describe_side(other, earlier));
    return text;
  };
  finding_key key{"two stores of the same value", running_.origin(), now.site, other.origin(),
                  static_cast<std::uint32_t>(earlier.site)};
  if (&other == &running_ && earlier.writes && earlier.atomic == 0 && now.value != nullptr &&
      std::memcmp(now.address, now.value, now.bytes) == 0)
    return worker_.found.add(key, findings::treatment::note, [&] {
      return describe_both("Nothing orders them, but either order gives one result.");
    });

  const verdict& judged = verdict_on(earlier, now);
  key.kind = judged.kind;
  const auto describe_race = [&] {
    return describe_both(earlier.atomic != 0 && now.atomic != 0
                             ? "Give both a memory scope that holds both work-items."
                             : judged.advice);
  };
  const access_record read = now.writes() ? earlier : record_of(now);
  const std::uint32_t position = read.writes || read.time < start_ || doubtful_positions_ == nullptr
                                     ? kernel::not_doubtful
                                     : doubtful_positions_[read.site];
  if (position == kernel::not_doubtful)
    return worker_.found.add(key, findings::treatment::race, describe_race);
  worker_.found.add_doubtful(key, {position, read.item}, [&] {
    return doubtful_text{describe_race(),
                         describe_both("Nothing orders them, but the value that is read goes unused.")};
  });
}

void access_monitor::report_outside(const block& owner, const access& now) {
  report(owner.is_released() ? "use after free" : out_of_bounds(now), now,
         [&] { return std::vector{describe_memory(owner, now)}; });
}

finding access_monitor::describe(const access& now, const std::vector<std::string>& explanation) const {
  finding text{{running_.location(now.site)}, {describe_side(running_, record_of(now))}, {running_.title()}};
  if (running_.code != nullptr) text.lines.push_back("  in " + running_.name());
  text.lines.insert(text.lines.end(), explanation.begin(), explanation.end());
  running_.add_hint_about_lines(text.lines);
  return text;
}

}  // namespace spoke::backend::check
