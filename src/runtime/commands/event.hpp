#pragma once

#include "runtime/commands/timeline.hpp"
#include "runtime/tools/fence.hpp"

#include <atomic>
#include <functional>
#include <memory>
#include <thread>

namespace spoke {

class host_workers;
struct graph_node;

/// One command's progress. Any thread may call, except where a function says otherwise.
class event final : public counted {
public:
  enum class stage : std::uint8_t {
    /// Held by the scheduler: it waits for something, or it is host work that has not ended.
    pending,
    /// On its timeline's stream.
    issued,
    complete,
  };

  /// Who may hold references to an event.
  enum class holders : std::uint8_t {
    /// Its queue holds one. Any other is a sycl::event, which the program may well wait for.
    queue_and_program,
    /// Buffers and other commands hold some too, so their number says nothing about the program.
    any,
  };

  explicit event(timeline& line);
  /// For a host accessor of the calling thread. It has no timeline.
  event();

  /// For a command that was recorded. It stays pending, and asking about its progress throws errc::invalid.
  event(timeline& line, std::shared_ptr<graph_node> node) : line_(&line), node_(std::move(node)) {}

  const std::shared_ptr<graph_node>& node() const { return node_; }
  void refuse_if_recorded() const;
  timeline* line() const { return line_.get(); }
  std::uint32_t tool_id() const;
  stage current_stage() const { return stage_.load(std::memory_order_acquire); }
  /// Its position on the timeline, once it has been issued.
  std::uint64_t sequence() const { return sequence_; }
  /// What the checker knows its command by.
  command_id command() const { return command_; }
  bool is_host_access_of_this_thread() const { return host_thread_ == std::this_thread::get_id(); }

  /// Asks the driver if need be.
  bool is_complete();
  /// Whether that is known without asking.
  bool is_known_complete() const;
  void wait(const fence_cause& cause);
  /// Waits only until it is no longer pending.
  void wait_for_scheduler(const fence_cause& cause);
  /// If set, this thread calls and clears it before it blocks for a pending event.
  static inline thread_local const std::function<void()>* before_blocking = nullptr;
  /// How many of the workers' tasks, apart from the caller, are not waiting for a pending event.
  static std::ptrdiff_t unblocked_tasks(host_workers& workers);

  /// A driver event at or after the command, which must have been issued. It is made on first use.
  backend::marker& marker();

  /// Nanoseconds on the clock of `now_ns`.
  struct times {
    std::uint64_t submitted = 0;
    std::uint64_t started = 0;
    std::uint64_t ended = 0;
  };
  std::uint64_t submission_time() const { return (started_by_ ? *started_by_ : *this).host_times_.submitted; }
  /// The event must be complete, and its queue must record times.
  times timing();
  /// These make it report the times of a command that it follows. Call them before anyone can ask for those.
  void take_start_from(ref<event> earlier) { started_by_ = std::move(earlier); }
  void take_times_from(ref<event> earlier) { started_by_ = ended_by_ = std::move(earlier); }

  // For the thread that takes the command to its stream. It holds the timeline's mutex.
  void set_command(command_id id) { command_ = id; }
  /// The command is the next that its stream gets. This also readies an event for use by another command.
  void take_next_position(holders who) {
    holders_ = who;
    sequence_ = line_->issued.load(std::memory_order_relaxed) + 1;
    markers_.end = nullptr;
  }
  timeline::timing_markers& markers() { return markers_; }
  /// Says that it has been issued, before any other thread can be waiting to hear that.
  void publish() { stage_.store(stage::issued, std::memory_order_release); }
  /// Another command is about to follow it. If the program may wait for this one alone, that takes a marker
  /// now.
  void part_from_next();

  // For the scheduler.
  void note_started();
  /// Ends its time as a pending event, and wakes those who wait for that.
  void resolve(stage reached);

private:
  void block_while_pending();
  void note_seen_complete() const;

  const ref<timeline> line_;
  const std::shared_ptr<graph_node> node_;
  const std::thread::id host_thread_;
  std::atomic<stage> stage_{stage::pending};
  holders holders_ = holders::any;
  command_id command_ = 0;
  std::uint64_t sequence_ = 0;
  times host_times_;
  /// Guarded by the timeline's mutex.
  timeline::timing_markers markers_;
  ref<event> started_by_;
  ref<event> ended_by_;
};

}  // namespace spoke
