#pragma once

#include <sycl/exception.hpp>

#include "runtime/async_errors.hpp"
#include "runtime/command.hpp"
#include "runtime/context.hpp"
#include "runtime/event.hpp"

#include <atomic>
#include <exception>
#include <mutex>
#include <optional>
#include <vector>

namespace spoke {

struct queue_options {
  bool in_order = false;
  bool profiling = false;
  /// Empty for the context's.
  sycl::async_handler handler = {};
  /// The user's own queue of the device's driver, to run on.
  std::optional<backend::native_handle> adopted = {};
  bool urgent = false;
};

/// The part of a queue that its events need, and so keep: the stream, and how far it has got.
class timeline final : public counted {
public:
  timeline(device& target, context& owner, queue_options options);
  ~timeline();

  device& target;
  const ref<context> owner;
  const queue_options options;
  /// Whether its commands are timed, for their events or for the profiler.
  const bool timed;
  /// What tools know it by.
  const std::uint32_t id;

  /// Held while adding to the stream. The scheduler's mutex may be held already, but not taken after it.
  std::mutex mutex;
  const std::unique_ptr<backend::stream> stream;
  /// How many commands the stream has been given.
  std::atomic<std::uint64_t> issued{0};
  /// The position among those of the last kernel that may be waiting for the host.
  std::atomic<std::uint64_t> last_that_may_wait{0};

  bool has_finished(std::uint64_t sequence) const {
    return finished_.load(std::memory_order_acquire) >= sequence;
  }
  void note_finished(std::uint64_t sequence);

  /// Memory for a launch's __spoke_workspace(). The caller holds `mutex`.
  void* workspace(std::size_t bytes);

  async_errors errors;
  /// Notes that one of its commands depends on `earlier`.
  void follow_errors_of(const event& earlier) {
    if (earlier.line() && earlier.line() != this) errors.follow(earlier.line()->errors);
  }

private:
  void free_workspace();

  std::atomic<std::uint64_t> finished_{0};
  std::byte* workspace_ = nullptr;
  std::size_t workspace_bytes_ = 0;
  /// Smaller ones, which could not be waited for.
  std::vector<std::byte*> outgrown_;
};

/// Gives commands to one stream. An out-of-order queue differs only in that a command that must wait for the
/// host, or for another backend, does not hold up later ones. Any thread may call.
class queue final : public counted {
public:
  queue(device& target, context& owner, queue_options options);

  timeline& line() const { return *line_; }

  /// The command must have been checked.
  ref<event> submit(command& work);

  /// Waits for every command submitted so far.
  void wait(const fence_cause& cause);
  /// For callers that are inside a fence already.
  void block();
  /// Whether every command submitted so far has finished.
  bool is_empty();

private:
  friend class scheduler;

  /// Whether the stream itself can keep a command behind `earlier`.
  bool can_follow(event& earlier) const;
  bool can_follow(const std::vector<ref<event>>& earlier) const;
  /// The markers of other streams that `work` must follow. The caller holds no timeline's mutex.
  std::vector<backend::marker*> markers_before(const command& work) const;

  /// Issues a command that needs no scheduling. Returns null if an earlier one is in its way.
  ref<event> try_issue(const command& work);
  /// The same for one that its buffers' plans now name, if it follows nothing that is unfinished elsewhere.
  /// It unlocks `plans` before it calls the driver, and gives the queue any error.
  bool try_issue_planned(const command& work, event& progress, std::unique_lock<std::mutex>& plans);
  /// Issues a command that was enlisted, once `can_follow` holds for all that it follows.
  void issue(const command& work, event& progress);

  // The caller holds the timeline's mutex.
  /// Whether no pending command is in the way of a new one.
  bool pass_gate();
  void issue_locked(const command& work, const std::vector<backend::marker*>& markers, event& progress);
  void dispatch_locked(const command& work, const std::vector<backend::marker*>& markers, event& progress);
  void make_tail(event& progress);

  /// Records a pending command, and adds what the queue's order makes it follow.
  void enlist(command& work, const ref<event>& progress);
  void delist(event& progress);

  const ref<timeline> line_;
  // Guarded by the timeline's mutex.
  /// The last command issued.
  ref<event> tail_;
  /// A scheduled command that all later ones must follow.
  ref<event> gate_;
  /// Each event knows its position.
  std::vector<ref<event>> pending_;
  /// The gate follows this many at the start of `pending_`, so the next barrier need not name them again.
  std::size_t behind_gate_ = 0;
};

}  // namespace spoke
