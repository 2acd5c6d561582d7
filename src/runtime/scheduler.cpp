#include "runtime/scheduler.hpp"

#include "runtime/buffer.hpp"
#include "runtime/clock.hpp"
#include "runtime/device.hpp"
#include "runtime/queue.hpp"

#include <algorithm>

namespace spoke {

/// A copy between two of a buffer's memories, planned but not yet started.
struct scheduler::transfer {
  queue* owner;
  command work;
  ref<event> progress;
  bool to_host;
};

void scheduler::plan(buffer_storage& storage, const buffer_use& use, const ref<event>& progress,
                     std::vector<ref<event>>& after, std::vector<transfer>& transfers) {
  storage.plan().add(use, progress, after, [&](const buffer_move& move, std::vector<ref<event>> move_after) {
    queue& owner = storage.carrier_of(move).transfer_queue();
    transfer& added = transfers.emplace_back(&owner, command{}, make_ref<event>(ref<timeline>(&owner.line())),
                                             move.to == host_memory);
    added.work.action = storage.copy_for(move);
    added.work.after = std::move(move_after);
    added.progress->scheduled_ = true;
    if (tools::active()) observer::submitted(added.work, owner.line());
    owner.enlist(added.work, added.progress);
    return added.progress;
  });
}

ref<event> scheduler::submit(queue& owner, command& work) {
  ref<event> progress = make_ref<event>(ref<timeline>(&owner.line()));
  progress->scheduled_ = true;
  std::vector<transfer> transfers;
  {
    std::unique_lock lock(mutex_);
    // All that can fail comes before the first change to a plan.
    for (const requirement& needed : work.requirements)
      needed.access->storage().prepare(needed.access->use_on(*needed.where));
    // Reads go first, so that one accessor's no_init cannot discard what another reads.
    for (const bool keeps_contents : {true, false}) {
      for (const requirement& needed : work.requirements) {
        const buffer_use use = needed.access->use_on(*needed.where);
        if (use.keeps_contents == keeps_contents)
          plan(needed.access->storage(), use, progress, work.after, transfers);
      }
    }
    for (const ref<event>& earlier : work.after) owner.line().follow_errors_of(*earlier);
    if (checker* const watching = active_checker) {
      progress->command_ = work.id = watching->note_submitted(owner.line(), work);
    } else if (transfers.empty() && owner.try_issue_planned(work, *progress, lock)) {
      return progress;
    }
    owner.enlist(work, progress);
  }
  for (transfer& move : transfers) {
    move.progress->needed_by_ = progress->line_;
    // A driver may block whoever copies to ordinary host memory, and submitting must not block.
    if (move.to_host) {
      defer(move.owner, move.work, move.progress);
    } else {
      start(*move.owner, move.work, move.progress);
    }
  }
  start(owner, work, progress);
  return progress;
}

host_hold scheduler::acquire(buffer_storage& storage, const buffer_use& use, const fence_cause& cause) {
  host_hold hold{make_ref<event>(ref<timeline>()), {}};
  hold.progress->holder_ = std::this_thread::get_id();
  std::vector<ref<event>> after;
  std::vector<transfer> transfers;
  {
    const std::lock_guard lock(mutex_);
    storage.prepare(use);
    plan(storage, use, hold.progress, after, transfers);
  }
  // Waiting for a host accessor that this thread still holds would never end.
  const auto own = std::ranges::partition(
      after, [&](const ref<event>& e) { return e->holder_ != hold.progress->holder_; });
  hold.overlapping.assign(own.begin(), own.end());
  after.erase(own.begin(), own.end());

  try {
    fence(cause, (after.empty() ? hold.progress : after.front())->tool_id(), [&] {
      for (transfer& move : transfers) start(*move.owner, move.work, move.progress);
      for (const ref<event>& earlier : after) earlier->block();
    });
    for (const transfer& move : transfers) move.owner->line().errors.rethrow_first();
  } catch (...) {
    release(std::move(hold));
    throw;
  }
  return hold;
}

void scheduler::release(host_hold hold) {
  std::erase_if(hold.overlapping, [](const ref<event>& other) { return other->is_known_complete(); });
  if (hold.overlapping.empty()) {
    for (ref<event>& ready : resolve(nullptr, *hold.progress, event::stage::complete)) post(std::move(ready));
    return;
  }
  command nothing;
  nothing.after = std::move(hold.overlapping);
  defer(nullptr, nothing, hold.progress);
}

std::vector<ref<event>> scheduler::users_of(buffer_storage& storage, std::size_t begin, std::size_t end) {
  const std::lock_guard lock(mutex_);
  return storage.plan().users_of(begin, end);
}

std::vector<ref<event>> scheduler::predecessors_of(event& progress) {
  const std::lock_guard lock(mutex_);
  return progress.deferred_ ? progress.deferred_->work.after : std::vector<ref<event>>{};
}

void scheduler::block_while_pending(event& progress) {
  std::unique_lock lock(mutex_);
  const auto is_resolved = [&] { return progress.current_stage() != event::stage::pending; };
  if (!host_workers::is_own_thread()) return resolved_.wait(lock, is_resolved);
  const auto entry = awaited_by_workers_.insert(awaited_by_workers_.end(), &progress);
  resolved_.wait(lock, is_resolved);
  awaited_by_workers_.erase(entry);
}

bool scheduler::is_busy() {
  const std::lock_guard lock(mutex_);
  const auto is_pending = [](const event* one) { return one->current_stage() == event::stage::pending; };
  return workers_.unfinished() >
         std::ranges::count_if(awaited_by_workers_, is_pending) + (host_workers::is_own_thread() ? 1 : 0);
}

void scheduler::start(queue& owner, command& work, const ref<event>& progress) {
  bool at_once = false;
  try {
    at_once = !work.is_host_task() && owner.can_follow(work.after);
  } catch (const sycl::exception&) {
    // Another backend's device has failed. The command is enlisted, so it must still be resolved: `execute`
    // asks again, and gives the error to the queue.
    at_once = false;
  }
  if (!at_once) return defer(&owner, work, progress);
  for (ref<event>& ready : execute(&owner, work, *progress)) post(std::move(ready));
}

void scheduler::defer(queue* owner, command& work, const ref<event>& progress) {
  auto deferred = std::make_unique<deferred_command>(ref<queue>(owner), std::move(work));
  deferred->work.detach_from_submitter();
  std::unique_lock lock(mutex_);
  for (const ref<event>& earlier : deferred->work.after) {
    if (earlier->current_stage() != event::stage::pending) continue;
    earlier->successors_.push_back(progress);
    ++deferred->pending_count;
  }
  const bool ready = deferred->pending_count == 0;
  progress->deferred_ = std::move(deferred);
  lock.unlock();
  if (ready) post(progress);
}

void scheduler::post(ref<event> progress) {
  workers_.post([this, progress = std::move(progress)]() mutable { run_deferred(std::move(progress)); });
}

std::vector<ref<event>> scheduler::execute(queue* owner, const command& work, event& progress) {
  event::stage reached = event::stage::complete;
  if (!owner) return resolve(owner, progress, reached);
  const ref<timeline> needed_by = std::exchange(progress.needed_by_, {});
  try {
    for (const ref<event>& earlier : work.after) {
      const bool ordered = work.is_host_task() ? earlier->is_known_complete() : owner->can_follow(*earlier);
      if (!ordered) earlier->wait({"spoke: a command waits for one that ran elsewhere"});
    }
    if (owner->line().options.profiling) progress.host_times_.started = now_ns();
    // A host task may act on all that it follows.
    if (checker* const watching = active_checker; watching && work.is_host_task())
      watching->note_finished(work.id);
    const auto run = [&] {
      if (const auto* task = std::get_if<host_task>(&work.action)) return (*task)();
      owner->issue(work, progress);
      reached = event::stage::issued;
    };
    if (work.watch) [[unlikely]] {
      observer::run(work, owner->line(), run);
    } else {
      run();
    }
  } catch (...) {
    (needed_by ? *needed_by : owner->line()).errors.add(std::current_exception());
  }
  if (owner->line().options.profiling) progress.host_times_.ended = now_ns();
  return resolve(owner, progress, reached);
}

std::vector<ref<event>> scheduler::resolve(queue* owner, event& progress, event::stage reached) {
  std::vector<ref<event>> ready;
  {
    const std::lock_guard lock(mutex_);
    progress.stage_.store(reached, std::memory_order_release);
    ready = std::exchange(progress.successors_, {});
    std::erase_if(ready, [](const ref<event>& next) { return --next->deferred_->pending_count > 0; });
  }
  resolved_.notify_all();
  if (owner) owner->delist(progress);
  return ready;
}

void scheduler::run_deferred(ref<event> progress) {
  while (progress) {
    std::vector<ref<event>> ready =
        execute(progress->deferred_->owner.get(), progress->deferred_->work, *progress);
    std::unique_lock lock(mutex_);
    const std::unique_ptr<deferred_command> done = std::move(progress->deferred_);
    lock.unlock();

    // A chain stays on this thread, except after a host task: what that captured may block when destroyed.
    progress = {};
    if (!ready.empty() && !done->work.is_host_task()) {
      progress = std::move(ready.back());
      ready.pop_back();
    }
    for (ref<event>& next : ready) post(std::move(next));
  }
}

}  // namespace spoke
