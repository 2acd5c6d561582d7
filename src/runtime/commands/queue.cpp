#include "runtime/commands/queue.hpp"

#include "runtime/devices/device.hpp"
#include "support/error.hpp"
#include "support/listeners.hpp"

#include <algorithm>

namespace spoke {

SPOKE_DEFINE_COUNTED(queue)

namespace {

backend::command_note describe_to_checker(const command& work, bool in_order) {
  backend::command_note note;
  for (const ref<event>& earlier : work.after) note.after.push_back(earlier->command());
  note.after_all = in_order || work.after_all;
  note.before_all = in_order || work.before_all;
  if (const char* label = work.label ? work.label : tools::open_scopes.kernel_label) note.label = label;
  note.is_kokkos = tools::open_scopes.kernel_label != nullptr;
  if (const auto* launch = std::get_if<kernel_command>(&work.action))
    note.dimensions = launch->shape.dimensions;
  note.local_accessor_bytes = work.local_accessor_bytes;
  note.scratch_bytes = work.local_memory.scratch_bytes.value_or(0);
  return note;
}

}  // namespace

queue::queue(device& target, context& owner, queue_options options)
    : line_(make_ref<timeline>(target, owner, std::move(options))) {}

std::shared_ptr<graph> queue::recorder() const {
  const std::lock_guard lock(line_->mutex);
  return recorder_.lock();
}

bool queue::change_recorder(const graph* from, const std::shared_ptr<graph>& to) {
  // It may be the graph's last owner, so it outlives the lock.
  std::shared_ptr<graph> present;
  const std::lock_guard lock(line_->mutex);
  present = recorder_.lock();
  if (present.get() != from) return false;
  recorder_ = to;
  is_recording_ = to != nullptr;
  return true;
}

void queue::wait(const fence_cause& cause) {
  if (is_recording()) {
    fail(sycl::errc::invalid,
         "Cannot wait for a queue that is recording a graph, as its commands do not run. Call end_recording "
         "first.");
  }
  fence(cause, line_->id, [&] {
    std::unique_lock lock(line_->mutex);
    const std::vector<ref<event>> pending(pending_.begin(), pending_.end());
    lock.unlock();
    for (const ref<event>& held : pending) held->wait_for_scheduler(cause);
    if (line_->checker) line_->checker->note_drained(line_->id);

    const std::uint64_t last = line_->issued.load(std::memory_order_acquire);
    if (line_->has_finished(last)) return;
    line_->stream->synchronize();
    line_->note_finished(last);
  });
}

bool queue::is_empty() {
  std::unique_lock lock(line_->mutex);
  const auto is_pending = [](const ref<event>& held) {
    return held->current_stage() == event::stage::pending;
  };
  if (std::ranges::any_of(pending_, is_pending)) return false;
  const ref<event> last = tail_;
  lock.unlock();
  if (last && !last->is_complete()) return false;
  if (line_->checker) line_->checker->note_drained(line_->id);
  return true;
}

bool queue::can_follow(event& earlier) const {
  if (earlier.current_stage() == event::stage::issued &&
      &earlier.line()->target.owner() == &line_->target.owner()) {
    return true;
  }
  return earlier.is_complete();
}

bool queue::can_follow(const std::vector<ref<event>>& earlier) const {
  return std::ranges::all_of(earlier, [this](const ref<event>& one) { return can_follow(*one); });
}

queue::ticket queue::enlist(command& work, const ref<event>& progress) {
  const std::lock_guard lock(line_->mutex);
  const bool in_order = line_->options.in_order;
  if (line_->checker && !work.is_transfer)
    progress->set_command(line_->checker->note_submitted(line_->id, describe_to_checker(work, in_order)));
  if (gate_) work.after.push_back(gate_);
  if (work.after_all && !in_order)
    work.after.insert(work.after.end(), std::exchange(first_after_gate_, pending_.end()), pending_.end());
  // The stream keeps its own commands in order, but knows nothing of host tasks.
  if (work.is_host_task() && (in_order || work.follows_own_stream) && tail_) work.after.push_back(tail_);
  if (in_order || work.before_all) gate_ = progress;
  const auto entry = pending_.insert(pending_.end(), progress);
  if (first_after_gate_ == pending_.end()) first_after_gate_ = entry;
  return entry;
}

void queue::delist(ticket entry) {
  const std::lock_guard lock(line_->mutex);
  if (entry == first_after_gate_) ++first_after_gate_;
  pending_.erase(entry);
}

}  // namespace spoke
