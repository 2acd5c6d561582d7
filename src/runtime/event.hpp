#pragma once

#include "runtime/backend.hpp"
#include "runtime/checker.hpp"
#include "runtime/counted.hpp"
#include "runtime/observer.hpp"

#include <atomic>
#include <memory>
#include <thread>
#include <vector>

namespace spoke {

SPOKE_DECLARE_COUNTED(timeline);
struct deferred_command;

/// One command's progress. Any thread may call its functions.
class event final : public counted {
public:
  enum class stage : std::uint8_t {
    /// Held by the scheduler: it waits for something, or it is host work that has not ended.
    pending,
    /// On its timeline's stream.
    issued,
    complete,
  };

  /// `line` is null for a host accessor, which belongs to no queue.
  explicit event(ref<timeline> line);
  ~event();

  timeline* line() const { return line_.get(); }
  std::uint32_t tool_id() const;
  stage current_stage() const { return stage_.load(std::memory_order_acquire); }
  /// Its position on the timeline, once it has been issued.
  std::uint64_t sequence() const { return sequence_; }
  /// What the checker knows its command by.
  command_id command() const { return command_; }

  /// Asks the driver if need be.
  bool is_complete();
  /// Whether that is known without asking.
  bool is_known_complete() const;
  void wait(const fence_cause& cause);
  /// For callers that are inside a fence already.
  void block();

  /// A driver event at or after the command, which must have been issued. It is made on first use.
  backend::marker& marker();

  /// Nanoseconds on the clock of `now_ns`.
  struct times {
    std::uint64_t submitted = 0;
    std::uint64_t started = 0;
    std::uint64_t ended = 0;
  };
  std::uint64_t submission_time() const { return (timed_by_ ? *timed_by_ : *this).host_times_.submitted; }
  /// The event must be complete, and its queue must record times.
  times timing();
  /// Makes it report the times of a command that it follows. Call it before anyone can ask for them.
  void take_times_from(ref<event> earlier) { timed_by_ = std::move(earlier); }

private:
  friend class queue;
  friend class scheduler;

  const ref<timeline> line_;
  std::atomic<stage> stage_{stage::pending};
  std::uint64_t sequence_ = 0;
  command_id command_ = 0;
  /// Whether the scheduler made it. Its owners may then be buffers, which says nothing about who will wait.
  bool scheduled_ = false;
  times host_times_;
  /// Until a buffer's move has run, the queue whose command needs it, and which must hear if it fails.
  ref<timeline> needed_by_;

  // Guarded by the timeline's mutex.
  std::unique_ptr<backend::marker> start_marker_;
  std::unique_ptr<backend::marker> end_marker_;
  std::size_t pending_position_ = 0;

  // Guarded by the scheduler's mutex.
  std::unique_ptr<deferred_command> deferred_;
  std::vector<ref<event>> successors_;
  /// For a host accessor, the thread that made it.
  std::thread::id holder_;

  ref<event> timed_by_;
};

}  // namespace spoke
