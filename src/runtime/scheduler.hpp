// Commands that cannot go straight to a stream: those with buffers, host tasks, and whatever follows them.
//
// A command is issued as soon as its stream can keep it behind all that it follows, which is usually at once
// and on the submitting thread. Otherwise it is deferred, and a host worker issues or runs it later.
#pragma once

#include "runtime/command.hpp"
#include "runtime/event.hpp"
#include "runtime/host_workers.hpp"
#include "runtime/immortal.hpp"

#include <condition_variable>
#include <list>
#include <mutex>
#include <vector>

namespace spoke {

class buffer_storage;
struct buffer_use;

struct deferred_command {
  /// Null for the end of a host access.
  ref<queue> owner;
  command work;
  /// How many of the events that it follows are still pending.
  std::size_t pending_count = 0;
};

/// The host's hold on part of a buffer.
struct host_hold {
  ref<event> progress;
  /// Holds of the same thread that it did not wait for, and so cannot end before.
  std::vector<ref<event>> overlapping;
};

/// Any thread may call.
class scheduler {
public:
  static scheduler& instance() { return immortal<scheduler>(); }

  ref<event> submit(queue& owner, command& work);

  /// Blocks until the data is in host memory and nothing conflicts. Later commands wait for `release`.
  host_hold acquire(buffer_storage& storage, const buffer_use& use, const fence_cause& cause);
  void release(host_hold hold);

  /// The commands that have used part of a buffer and may not have finished.
  std::vector<ref<event>> users_of(buffer_storage& storage, std::size_t begin, std::size_t end);

  /// What a deferred command still follows.
  std::vector<ref<event>> predecessors_of(event& progress);

  /// The caller is inside a fence.
  void block_while_pending(event& progress);

  /// Whether a deferred command, other than the caller, is running or can start unless the program acts
  /// first.
  bool is_busy();
  /// Whether all those that are running wait for some other thread.
  bool is_asleep() { return workers_.are_asleep(); }

private:
  struct transfer;

  void plan(buffer_storage& storage, const buffer_use& use, const ref<event>& progress,
            std::vector<ref<event>>& after, std::vector<transfer>& transfers);
  void start(queue& owner, command& work, const ref<event>& progress);
  void defer(queue* owner, command& work, const ref<event>& progress);
  void post(ref<event> progress);
  /// Returns the successors that became ready.
  std::vector<ref<event>> execute(queue* owner, const command& work, event& progress);
  std::vector<ref<event>> resolve(queue* owner, event& progress, event::stage reached);
  void run_deferred(ref<event> progress);

  /// Guards every buffer's plan and the edges between pending events. One lock makes the order of submission
  /// the same for every buffer and queue, so the graph has no cycles.
  std::mutex mutex_;
  std::condition_variable resolved_;
  std::list<const event*> awaited_by_workers_;
  host_workers workers_;
};

}  // namespace spoke
