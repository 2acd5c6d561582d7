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

}  // namespace

access_monitor::access_monitor(session& state, const activity& running)
    : order(state.clock, running.start, running.group_size(),
            running.code != nullptr ? running.code->facts.sub_group_width : 1),
      state_(state),
      running_(running),
      start_(running.start),
      windows_(running.code != nullptr ? running.code->facts.check.sites.size() : 0),
      uses_(windows_.size()) {}

void access_monitor::begin_use(block& owner) {
  while (!owner.users.empty() && state_.commands.precedes(owner.users.back()->command, running_.command)) {
    owner.users.pop_back();
  }
  // Local memory and a workspace have been settled for this launch already.
  if (owner.settled < start_) owner.settled = owner.users.empty() ? start_ : 1;
  owner.users.push_back(&running_);
  owner.last_use = start_;
}

void access_monitor::touch(block& owner, const access& now) {
  if (now.reads() && now.kind != access_kind::move && !owner.is_any_written(now.address, now.bytes) &&
      !group_has_diverged) {
    const auto explain = [&] {
      return std::vector<std::string>{describe_memory(owner, now),
                                      "Nothing has written these bytes. Set them first."};
    };
    report("read of uninitialised memory", now, explain, findings::treatment::held);
  }
  if (now.writes()) owner.set_written(now.address, now.bytes);
  const std::size_t cell_bytes = owner.cell_bytes();
  check_cells(owner, now);
  if (owner.cell_bytes() != cell_bytes) std::ranges::fill(windows_, block::window{});
  if (owner.cell_bytes() == now.bytes) windows_[now.site] = owner.whole_cells();
}

std::size_t access_monitor::touch_block(const std::byte* address, std::size_t bytes, access_kind kind) {
  block* const owner = state_.memory.near(address);
  if (owner == nullptr) return bytes;
  const std::size_t usable = std::min(bytes, owner->room_at(address));
  if (usable < bytes) report_outside(*owner, {address, bytes, kind});
  if (usable != 0 && running_.command != 0) check_cells(*owner, {address, usable, kind});
  return usable;
}

void access_monitor::check_cells(block& owner, const access& now) {
  if (owner.last_use != start_) begin_use(owner);
  const access_record record = record_of(now);
  const moment settled = owner.settled;
  for (shadow_cell& cell : owner.cells(now.address, now.bytes)) {
    if (now.value != nullptr && cell.plain_write.time >= settled && repeats_write(cell.plain_write, now)) {
      cell = {record, {}};
      continue;
    }
    if (cell.plain_write.time >= settled) check_pair(owner, cell.plain_write, now);
    for (const access_record& other : cell.others) {
      if (other.time >= settled && (other.writes || record.writes)) check_pair(owner, other, now);
    }
    if (now.kind == access_kind::write) {
      cell = {record, {}};
      continue;
    }
    const access_record& oldest = cell.others[0];
    const bool follows = oldest.time < settled || order.has_met(oldest, now.item) ||
                         (oldest.time < start_ && follows_command_of(oldest));
    // A settled atomic write would keep later reads off the quick path.
    if (cell.others[1].time < settled) cell.others[1] = {};
    cell.others[follows ? 0 : 1] = record;
  }
}

/// Work-items that store the same value with the same instruction get the same result on every device. Kokkos
/// programs count on that, since all of a thread's vector lanes run its code.
bool access_monitor::repeats_write(const access_record& earlier, const access& now) const {
  return earlier.time >= start_ && earlier.site == now.site && !order.has_met(earlier, now.item) &&
         std::memcmp(now.address, now.value, now.bytes) == 0;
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
    return state_.found.add(key, findings::treatment::note, [&] {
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
  if (read.writes || read.time < start_ || !may_go_unused(read.site))
    return state_.found.add(key, findings::treatment::race, describe_race);
  const auto [doubtful, is_new] = doubtful_races_.try_emplace(key);
  if (is_new)
    doubtful->second = {describe_race(),
                        describe_both("Nothing orders them, but the value that is read goes unused.")};
  doubtful->second.reads.emplace(std::uint32_t(read.site), std::uint32_t{read.item});
  ++doubtful->second.count;
}

bool access_monitor::may_go_unused(std::uint32_t site) const {
  return running_.code != nullptr &&
         std::ranges::binary_search(running_.code->facts.check.doubtful_reads, site);
}

void access_monitor::note_use(std::uint32_t site, std::uint32_t item) {
  std::vector<bool>& by_item = uses_[site];
  if (by_item.size() <= item) by_item.resize(2 * std::size_t{item} + 1);
  by_item[item] = true;
}

void access_monitor::conclude() {
  const auto was_used = [&](const auto& read) {
    return read.second < uses_[read.first].size() && uses_[read.first][read.second];
  };
  for (auto& [key, race] : std::exchange(doubtful_races_, {})) {
    if (std::ranges::any_of(race.reads, was_used)) {
      state_.found.add(key, findings::treatment::race, [&] { return race.as_problem; }, race.count);
    } else {
      finding_key harmless = key;
      harmless.kind = "racing read of a value that is never used";
      state_.found.add(harmless, findings::treatment::note, [&] { return race.as_note; });
    }
  }
  state_.found.release_held();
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
