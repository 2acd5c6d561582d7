#pragma once

#include "runtime/commands/event.hpp"

#include <cassert>
#include <list>
#include <mutex>
#include <vector>

namespace spoke {

class graph;

/// Keeps the order of one stream's commands: those that it has been given, and those that the scheduler still
/// holds. An out-of-order queue differs only in that a command that must wait for the host, or for another
/// backend, does not hold up later ones, and that its stream may overlap commands. Any thread may call.
class queue final : public counted {
public:
  queue(device& target, context& owner, queue_options options);

  timeline& line() const { return *line_; }

  bool is_recording() const { return is_recording_.load(std::memory_order_relaxed); }
  /// The graph that takes its commands instead of its stream, or null.
  std::shared_ptr<graph> recorder() const;
  /// Makes `to` the recorder if `from` is, and returns whether it was. Either may be null.
  bool change_recorder(const graph* from, const std::shared_ptr<graph>& to);

  /// Waits for every command submitted so far.
  void wait(const fence_cause& cause);
  /// Whether every command submitted so far has finished.
  bool is_empty();

  /// Whether the stream itself can keep a command behind `earlier`. It may ask a driver.
  bool can_follow(event& earlier) const;
  bool can_follow(const std::vector<ref<event>>& earlier) const;

  /// A pending command's entry in its queue.
  using ticket = std::list<ref<event>>::iterator;
  /// Records a command as pending, and adds to `work.after` what the queue's order makes it follow.
  ticket enlist(command& work, const ref<event>& progress);
  void delist(ticket entry);

  /// One command's hold on the stream, and the only way to it. `can_follow` holds for all that it follows.
  class turn {
  public:
    turn(queue& owner, const command& work);

    /// Whether a command that has not been enlisted may go now, as no pending one is in its way.
    bool is_open();
    /// The last command's event if nobody kept it, so that a run of launches allocates nothing, or else a new
    /// one.
    ref<event> spare_event() const;
    /// Gives the driver the command, for which `progress` has taken the next position. The position is used
    /// up even if this throws.
    void issue(event& progress);

  private:
    queue& owner_;
    const command& work_;
    /// Of the other streams' commands that it follows. Getting them takes their mutexes, so they come first.
    std::vector<backend::marker*> markers_;
    std::unique_lock<std::mutex> lock_;
  };

private:
  const ref<timeline> line_;

  std::atomic<bool> is_recording_{false};

  // Guarded by the timeline's mutex.
  std::weak_ptr<graph> recorder_;
  /// The last command issued.
  ref<event> tail_;
  /// A scheduled command that all later ones must follow.
  ref<event> gate_;
  std::list<ref<event>> pending_;
  /// The gate follows those before this one, so the next barrier need not name them again.
  ticket first_after_gate_ = pending_.end();
};

// These are on the path of every launch.

inline queue::turn::turn(queue& owner, const command& work) : owner_(owner), work_(work) {
  for (const ref<event>& earlier : work.after) {
    if (earlier->line() != &owner.line() && !earlier->is_known_complete())
      markers_.push_back(&earlier->marker());
  }
  lock_ = std::unique_lock(owner.line().mutex);
}

inline bool queue::turn::is_open() {
  ref<event>& gate = owner_.gate_;
  if (!gate) return true;
  if (gate->current_stage() == event::stage::pending) return false;
  // The stream keeps commands behind an issued barrier, but a host task must still be told of it.
  if (owner_.line().options.in_order || gate->is_known_complete()) gate = {};
  return true;
}

inline ref<event> queue::turn::spare_event() const {
  const ref<event>& tail = owner_.tail_;
  return tail && tail->has_one_owner() && !owner_.line().options.profiling ? tail
                                                                           : make_ref<event>(owner_.line());
}

inline void queue::turn::issue(event& progress) {
  timeline& line = owner_.line();
  assert(progress.sequence() == line.issued.load(std::memory_order_relaxed) + 1);
  const struct counted_at_end {
    timeline& line;
    std::uint64_t sequence;
    ~counted_at_end() { line.issued.store(sequence, std::memory_order_release); }
  } counted{line, progress.sequence()};
  if (owner_.tail_.get() != &progress) {
    if (const ref<event> last = std::exchange(owner_.tail_, ref<event>(&progress))) last->part_from_next();
  }
  if (line.checker) line.checker->note_issuing(progress.command());
  line.run(work_, markers_, progress.markers());
}

}  // namespace spoke
