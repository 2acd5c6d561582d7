// Decides what each use of a buffer must wait for and which bytes must move first. It calls no driver.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace spoke {

/// One of the places where a buffer can have a copy, below 64.
using memory_id = unsigned;
inline constexpr memory_id host_memory = 0;
/// Initial data that the user lent and that must not be written.
inline constexpr memory_id origin_memory = 1;
inline constexpr memory_id first_device_memory = 2;

struct buffer_use {
  std::size_t begin = 0;
  std::size_t end = 0;
  memory_id memory = host_memory;
  bool writes = false;
  /// False if the use overwrites all of its bytes without reading them.
  bool keeps_contents = true;
  /// A bit for each device's memory that can be copied straight to `memory`.
  std::uint64_t peers = 0;
};

/// One side is host or origin memory, unless the two are peers.
struct buffer_move {
  std::size_t begin = 0;
  std::size_t end = 0;
  memory_id from = host_memory;
  memory_id to = host_memory;

  friend bool operator==(const buffer_move&, const buffer_move&) = default;
};

/// `Event` is a nullable handle to a command. `Prune` removes, from a list of events, those that a later
/// command need not follow as long as it follows the rest. `Prune::is_under_way` says whether an event will
/// finish whatever the program does, so that following it needlessly costs only time.
template <typename Event, typename Prune>
class buffer_plan {
public:
  explicit buffer_plan(std::size_t bytes) { segments_.push_back({0, bytes}); }

  /// Says where the initial data is. It comes before the first use.
  void set_initial(memory_id memory) { segments_.front().current = bit(memory); }

  /// Calls `visit` with each move that `use` would need now. It changes nothing.
  template <typename Visit>
  void preview(const buffer_use& use, Visit visit) const {
    for (auto part = first_after(use.begin); part != segments_.end() && part->begin < use.end; ++part) {
      for_each_move(*part, use, visit);
    }
  }

  /// Records that `command` makes `use`, and appends to `after` what it must follow. `start_move(move,
  /// after)` returns the event of a move that follows `after`.
  template <typename StartMove>
  void add(const buffer_use& use, const Event& command, std::vector<Event>& after, StartMove start_move) {
    if (use.begin == use.end) return;
    const std::size_t first = split_at(use.begin);
    std::size_t last = split_at(use.end);
    if (last - first > most_parts_of_a_read && !use.writes) last = join(first, last);
    for (std::size_t i = first; i < last; ++i) {
      segment& part = segments_[i];
      for_each_move(part, use, [&](const buffer_move& move) {
        std::vector<Event> move_after;
        add_producers(part, move.from, command, move_after);
        part.arrivals.emplace_back(move.to, start_move(move, std::move(move_after)));
        part.current |= bit(move.to);
      });
      if (use.writes) {
        add_users(part, command, after);
      } else {
        add_producers(part, use.memory, command, after);
        add_reader(part, command);
      }
    }
    if (!use.writes) return;
    segments_.erase(segments_.begin() + first + 1, segments_.begin() + last);
    segment& written = segments_[first];
    written.end = use.end;
    written.current = bit(use.memory);
    written.writer = command;
    written.other_writers.clear();
    written.readers.clear();
    written.arrivals.clear();
  }

  std::vector<Event> users_of(std::size_t begin, std::size_t end) const {
    std::vector<Event> users;
    for (auto part = first_after(begin); part != segments_.end() && part->begin < end; ++part) {
      add_users(*part, Event{}, users);
    }
    return users;
  }

private:
  /// Bytes with one history since they were last written.
  struct segment {
    std::size_t begin;
    std::size_t end;
    /// The memories that hold, or are about to hold, the latest data. None for data never written.
    std::uint64_t current = 0;
    Event writer = {};
    /// Of the segments that were joined to it.
    std::vector<Event> other_writers = {};
    std::vector<Event> readers = {};
    std::vector<std::pair<memory_id, Event>> arrivals = {};
  };

  /// Reading a buffer whole after writing each of many parts would otherwise take quadratic time.
  static constexpr std::size_t most_parts_of_a_read = 64;

  static bool is_under_way(const segment& part) {
    const auto has_arrived = [](const auto& arrival) { return Prune::is_under_way(arrival.second); };
    return (!part.writer || Prune::is_under_way(part.writer)) &&
           std::ranges::all_of(part.readers, Prune::is_under_way) &&
           std::ranges::all_of(part.arrivals, has_arrived);
  }

  /// Gives neighbours one history where that can hold nothing up. Returns the new end of the range.
  std::size_t join(std::size_t first, std::size_t last) {
    std::size_t kept = first;
    for (std::size_t next = first + 1; next < last; ++next) {
      segment& whole = segments_[kept];
      segment& part = segments_[next];
      if (part.current != whole.current || !is_under_way(part) || !is_under_way(whole)) {
        if (++kept != next) segments_[kept] = std::move(part);
        continue;
      }
      whole.end = part.end;
      for (const auto& arrival : part.arrivals) whole.other_writers.push_back(arrival.second);
      add_writers(part, Event{}, whole.other_writers);
      whole.readers.insert(whole.readers.end(), part.readers.begin(), part.readers.end());
      Prune{}(whole.other_writers);
      Prune{}(whole.readers);
    }
    segments_.erase(segments_.begin() + kept + 1, segments_.begin() + last);
    return kept + 1;
  }

  static void add_writers(const segment& part, const Event& self, std::vector<Event>& to) {
    add_once(part.writer, self, to);
    for (const Event& writer : part.other_writers) add_once(writer, self, to);
  }

  static std::uint64_t bit(memory_id memory) { return std::uint64_t{1} << memory; }

  auto first_after(std::size_t offset) const {
    return std::ranges::upper_bound(segments_, offset, {}, &segment::end);
  }

  /// Returns the position of the segment that now starts at `offset`.
  std::size_t split_at(std::size_t offset) {
    const std::size_t position = first_after(offset) - segments_.begin();
    if (position == segments_.size() || segments_[position].begin == offset) return position;
    segment tail = segments_[position];
    segments_[position].end = tail.begin = offset;
    segments_.insert(segments_.begin() + position + 1, std::move(tail));
    return position + 1;
  }

  template <typename Visit>
  static void for_each_move(const segment& part, const buffer_use& use, Visit visit) {
    if (!use.keeps_contents || part.current == 0 || (part.current & bit(use.memory))) return;
    if (const std::uint64_t near = part.current & use.peers)
      return visit(
          buffer_move{part.begin, part.end, static_cast<memory_id>(std::countr_zero(near)), use.memory});
    memory_id from = std::countr_zero(part.current);
    // Other devices may have different drivers, so data passes between them through the host.
    if (from >= first_device_memory && use.memory != host_memory) {
      visit(buffer_move{part.begin, part.end, from, host_memory});
      from = host_memory;
    }
    visit(buffer_move{part.begin, part.end, from, use.memory});
  }

  static void add_once(const Event& event, const Event& self, std::vector<Event>& to) {
    if (event && event != self && (to.empty() || to.back() != event)) to.push_back(event);
  }

  /// What must finish before `memory` holds the latest data.
  static void add_producers(const segment& part, memory_id memory, const Event& self,
                            std::vector<Event>& to) {
    add_writers(part, self, to);
    for (const auto& [destination, move] : part.arrivals) {
      if (destination == memory) add_once(move, self, to);
    }
  }

  static void add_users(const segment& part, const Event& self, std::vector<Event>& to) {
    add_writers(part, self, to);
    for (const Event& reader : part.readers) add_once(reader, self, to);
    for (const auto& arrival : part.arrivals) add_once(arrival.second, self, to);
  }

  static void add_reader(segment& part, const Event& command) {
    // Pruning when the list is full, and then leaving as much room again, keeps the cost per read flat.
    if (part.readers.size() == part.readers.capacity()) {
      Prune{}(part.readers);
      part.readers.reserve(std::max<std::size_t>(8, 2 * part.readers.size()));
    }
    add_once(command, Event{}, part.readers);
  }

  /// In order, with no gaps.
  std::vector<segment> segments_;
};

}  // namespace spoke
