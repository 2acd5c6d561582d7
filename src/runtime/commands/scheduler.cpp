#include "runtime/commands/scheduler.hpp"

#include "runtime/commands/reports.hpp"

#include <algorithm>

namespace spoke {
namespace {

/// Whether the command can go to its stream without ever being pending.
bool is_ready(const queue& owner, const command& work, const buffer_planning* planned) {
  if (!work.is_plain() || work.watch.to_report || owner.line().checker) return false;
  if (!planned) return work.after.empty() || owner.can_follow(work.after);
  // No driver may be called while the buffers' plans are locked, so it must need no other stream's marker.
  return planned->transfers.empty() && std::ranges::all_of(work.after, [&](const ref<event>& earlier) {
           return earlier->line() == &owner.line() ? earlier->current_stage() != event::stage::pending
                                                   : earlier->is_known_complete();
         });
}

}  // namespace

ref<event> scheduler::submit(queue& owner, command& work, buffer_planning* planned) {
  if (is_ready(owner, work, planned)) [[likely]] {
    queue::turn turn(owner, work);
    if (turn.is_open()) [[likely]] {
      ref<event> progress = planned ? std::move(planned->progress) : turn.spare_event();
      progress->take_next_position(planned ? event::holders::any : event::holders::queue_and_program);
      progress->publish();
      // Others can find the event from here on, but whatever they do with the stream waits for this turn.
      if (planned) planned->lock.unlock();
      try {
        turn.issue(*progress);
      } catch (...) {
        // The buffers' plans name the command, so it cannot be taken back.
        if (!planned) throw;
        owner.line().errors.add(std::current_exception());
      }
      return progress;
    }
  }
  return instance().schedule(owner, work, planned);
}

ref<event> scheduler::schedule(queue& owner, command& work, buffer_planning* planned) {
  enlistment place{ref<queue>(&owner), planned ? planned->progress : make_ref<event>(owner.line())};
  place.ticket = owner.enlist(work, place.progress);
  if (planned) {
    planned->lock.unlock();
    for (transfer& move : planned->transfers) {
      move.place.needed_by = ref<timeline>(&owner.line());
      // Submitting must not block.
      move.may_block ? defer(move.place, move.work) : start(move.place, move.work);
    }
  }
  start(place, work);
  return place.progress;
}

void scheduler::start(const enlistment& place, command& work) {
  bool at_once = false;
  try {
    at_once = !work.is_host_task() && place.owner->can_follow(work.after);
  } catch (const sycl::exception&) {
    // Another backend's device has failed. The command is enlisted, so it must still be resolved: `execute`
    // asks again, and gives the error to the queue.
    at_once = false;
  }
  at_once ? post(resolve(place, execute(place, work))) : defer(place, work);
}

void scheduler::end_host_access(const ref<event>& access, std::vector<ref<event>> after) {
  const enlistment place{{}, access};
  if (after.empty()) return post(resolve(place, event::stage::complete));
  command nothing;
  nothing.after = std::move(after);
  defer(place, nothing);
}

std::vector<ref<event>> scheduler::predecessors_of(const event& progress) {
  const std::lock_guard lock(mutex_);
  const auto found = deferred_.find(&progress);
  return found != deferred_.end() ? found->second.work.after : std::vector<ref<event>>{};
}

void scheduler::defer(const enlistment& place, command& work) {
  work.detach_from_submitter();
  std::unique_lock lock(mutex_);
  deferred_command& held = deferred_.try_emplace(place.progress.get(), place, std::move(work)).first->second;
  for (const ref<event>& earlier : held.work.after) {
    if (earlier->current_stage() != event::stage::pending) continue;
    successors_[earlier.get()].push_back(&held);
    ++held.pending_count;
  }
  const bool ready = held.pending_count == 0;
  lock.unlock();
  if (ready) post({&held});
}

void scheduler::post(const command_list& ready) {
  for (deferred_command* next : ready) workers_.post([this, next] { run_deferred(next); });
}

void scheduler::run_deferred(deferred_command* next) {
  while (next) {
    const event::stage reached = execute(next->place, next->work);
    command_list ready;
    if (auto* const task = std::get_if<host_task>(&next->work.action)) {
      retire(next->place, *task);
    } else {
      ready = resolve(next->place, reached);
    }
    std::unique_lock lock(mutex_);
    const auto done = deferred_.extract(next->place.progress.get());
    lock.unlock();

    // A chain of device commands stays on this thread.
    next = nullptr;
    if (!ready.empty()) {
      next = ready.back();
      ready.pop_back();
    }
    post(ready);
  }
}

void scheduler::retire(const enlistment& place, host_task& task) {
  const std::function<void()> complete = [&] { post(resolve(place, event::stage::complete)); };
  const std::shared_lock busy(retiring_);
  // What it captured, such as a buffer, may wait for it when destroyed.
  event::before_blocking = &complete;
  task = nullptr;
  if (std::exchange(event::before_blocking, nullptr)) complete();
}

event::stage scheduler::execute(const enlistment& place, const command& work) {
  event::stage reached = event::stage::complete;
  if (!place.owner) return reached;
  event& progress = *place.progress;
  timeline& line = place.owner->line();
  const auto run = [&] {
    if (const auto* task = std::get_if<host_task>(&work.action)) {
      // A host task may act on all that it follows.
      if (line.checker) line.checker->note_finished(progress.command());
      timeline::of_running_command = &line;
      return (*task)();
    }
    queue::turn turn(*place.owner, work);
    progress.take_next_position(event::holders::any);
    reached = event::stage::issued;
    turn.issue(progress);
  };
  try {
    for (const ref<event>& earlier : work.after) {
      const bool ordered =
          work.is_host_task() ? earlier->is_known_complete() : place.owner->can_follow(*earlier);
      if (!ordered) earlier->wait({"spoke: a command waits for one that ran elsewhere"});
    }
    progress.note_started();
    work.watch ? reports::run(work, line, run) : run();
  } catch (...) {
    (place.needed_by ? *place.needed_by : line).errors.add(std::current_exception());
  }
  return reached;
}

scheduler::command_list scheduler::resolve(const enlistment& place, event::stage reached) {
  place.progress->resolve(reached);
  command_list ready;
  {
    const std::lock_guard lock(mutex_);
    if (auto waiting = successors_.extract(place.progress.get())) ready = std::move(waiting.mapped());
    std::erase_if(ready, [](deferred_command* next) { return --next->pending_count > 0; });
  }
  if (place.owner) place.owner->delist(place.ticket);
  return ready;
}

}  // namespace spoke
