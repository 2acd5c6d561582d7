// Decides when a command takes its turn at its queue's stream.
//
// That is as soon as the stream can keep it behind all that it follows, which is usually at once and on the
// submitting thread. Otherwise the command is deferred, and a host worker issues or runs it later.
#pragma once

#include "runtime/commands/host_workers.hpp"
#include "runtime/commands/queue.hpp"
#include "support/immortal.hpp"

#include <memory>
#include <mutex>
#include <shared_mutex>
#include <unordered_map>
#include <vector>

namespace spoke {

/// A pending command's place.
struct enlistment {
  /// Null for the end of a host access.
  ref<queue> owner;
  ref<event> progress;
  queue::ticket ticket = {};
  /// For a transfer, the timeline of the command that needs it, which hears if it fails.
  ref<timeline> needed_by = {};
};

/// A copy between two of a buffer's memories, which has been enlisted but not started.
struct transfer {
  enlistment place;
  command work;
  /// A driver may block whoever copies to ordinary host memory.
  bool may_block = false;
};

/// What planning its buffers has given a command.
struct buffer_planning {
  /// While it is held, no other thread can find `progress`. It is unlocked before any driver is called.
  std::unique_lock<std::mutex> lock;
  ref<event> progress;
  std::vector<transfer> transfers = {};
};

/// Any thread may call.
class scheduler {
public:
  static scheduler& instance() { return immortal<scheduler>(); }

  /// Every command comes this way, once it has been checked. `planned` is null if it uses no buffers.
  static ref<event> submit(queue& owner, command& work, buffer_planning* planned = nullptr);

  /// Issues an enlisted command now if it can, and else defers it.
  void start(const enlistment& place, command& work);
  /// Completes a host access, as soon as all of `after` have.
  void end_host_access(const ref<event>& access, std::vector<ref<event>> after);

  /// What a deferred command still follows.
  std::vector<ref<event>> predecessors_of(const event& progress);

  /// Whether a deferred command, other than the caller, is running or can start unless the program acts
  /// first.
  bool is_busy() { return event::unblocked_tasks(workers_) > 0; }
  /// Whether all those that are running wait for some other thread.
  bool is_asleep() { return workers_.are_asleep(); }
  /// A host task whose captures waited for a command has completed before they were all destroyed.
  void wait_for_captures() { const std::lock_guard none_left(retiring_); }

private:
  struct deferred_command {
    enlistment place;
    command work;
    /// How many of the events that it follows are still pending.
    std::size_t pending_count = 0;
  };
  /// They belong to `deferred_`.
  using command_list = std::vector<deferred_command*>;

  ref<event> schedule(queue& owner, command& work, buffer_planning* planned);
  void defer(const enlistment& place, command& work);
  void post(const command_list& ready);
  void run_deferred(deferred_command* next);
  event::stage execute(const enlistment& place, const command& work);
  /// Completes a host task once its captures are destroyed, so that a program that has waited may unload
  /// their code.
  void retire(const enlistment& place, host_task& task);
  /// Returns the successors that became ready.
  command_list resolve(const enlistment& place, event::stage reached);

  std::mutex mutex_;
  // By event.
  std::unordered_map<const event*, deferred_command> deferred_;
  std::unordered_map<const event*, command_list> successors_;
  host_workers workers_;
  std::shared_mutex retiring_;
};

}  // namespace spoke
