#include "runtime/commands/event.hpp"

#include "runtime/commands/host_workers.hpp"
#include "support/clock.hpp"
#include "support/error.hpp"
#include "support/immortal.hpp"

#include <algorithm>
#include <cassert>
#include <condition_variable>
#include <list>

namespace spoke {

SPOKE_DEFINE_COUNTED(event)

namespace {

/// Where threads wait for pending events.
struct waiting_room {
  std::mutex mutex;
  std::condition_variable resolved;
  std::list<const event*> awaited_by_workers;
};

}  // namespace

event::event(timeline& line) : line_(&line) {
  if (line.options.profiling) host_times_.submitted = now_ns();
}

event::event() : host_thread_(std::this_thread::get_id()) {}

std::uint32_t event::tool_id() const { return line_ ? line_->id : spoke::tool_id(0, 0); }

bool event::is_known_complete() const {
  const stage now = current_stage();
  return now == stage::complete || (now == stage::issued && line_->has_finished(sequence_));
}

bool event::is_complete() {
  if (!is_known_complete()) {
    if (current_stage() != stage::issued || !marker().reached()) return false;
    line_->note_finished(sequence_);
  }
  note_seen_complete();
  return true;
}

void event::note_seen_complete() const {
  if (command_ != 0) line_->checker->note_finished(command_);
}

void event::refuse_if_recorded() const {
  if (!node_) return;
  fail(sycl::errc::invalid,
       "This event's command was recorded in a graph, and has not run. Use the event that submitting the "
       "finalized graph returns.");
}

void event::wait(const fence_cause& cause) {
  refuse_if_recorded();
  fence(cause, tool_id(), [this] {
    if (current_stage() == stage::pending) block_while_pending();
    note_seen_complete();
    if (is_known_complete()) return;
    // The last command on a stream needs no driver event.
    if (line_->issued.load(std::memory_order_acquire) == sequence_) {
      line_->stream->synchronize();
    } else {
      marker().wait();
    }
    line_->note_finished(sequence_);
  });
}

void event::wait_for_scheduler(const fence_cause& cause) {
  if (current_stage() == stage::pending) fence(cause, tool_id(), [this] { block_while_pending(); });
}

void event::block_while_pending() {
  if (const auto* const first = std::exchange(before_blocking, nullptr)) (*first)();
  auto& room = immortal<waiting_room>();
  std::unique_lock lock(room.mutex);
  const auto is_resolved = [this] { return current_stage() != stage::pending; };
  if (!host_workers::is_own_thread()) return room.resolved.wait(lock, is_resolved);
  const auto entry = room.awaited_by_workers.insert(room.awaited_by_workers.end(), this);
  room.resolved.wait(lock, is_resolved);
  room.awaited_by_workers.erase(entry);
}

std::ptrdiff_t event::unblocked_tasks(host_workers& workers) {
  auto& room = immortal<waiting_room>();
  const std::lock_guard lock(room.mutex);
  const auto is_pending = [](const event* one) { return one->current_stage() == stage::pending; };
  return workers.unfinished() - std::ranges::count_if(room.awaited_by_workers, is_pending) -
         (host_workers::is_own_thread() ? 1 : 0);
}

backend::marker& event::marker() {
  assert(current_stage() != stage::pending);
  const std::lock_guard lock(line_->mutex);
  if (!markers_.end) markers_.end = line_->stream->record(false);
  return *markers_.end;
}

event::times event::timing() {
  if (ended_by_) return ended_by_->timing();
  // A device's clock is only calibrated to the host's, so order is enforced here.
  times result = host_times_;
  result.started = std::max(result.submitted, markers_.start ? markers_.start->timestamp() : result.started);
  result.ended = std::max(result.started, markers_.start ? markers_.end->timestamp() : result.ended);
  if (!started_by_) return result;
  const times first = started_by_->timing();
  return {first.submitted, first.started, std::max(first.started, result.ended)};
}

void event::part_from_next() {
  if (holders_ == holders::queue_and_program && !has_one_owner() && !markers_.end &&
      !line_->has_finished(sequence_))
    markers_.end = line_->stream->record(false);
}

void event::note_started() {
  if (line_->options.profiling) host_times_.started = now_ns();
}

void event::resolve(stage reached) {
  assert(current_stage() == stage::pending && reached != stage::pending);
  if (line_ && line_->options.profiling) host_times_.ended = now_ns();
  auto& room = immortal<waiting_room>();
  {
    const std::lock_guard lock(room.mutex);
    stage_.store(reached, std::memory_order_release);
  }
  room.resolved.notify_all();
}

}  // namespace spoke
