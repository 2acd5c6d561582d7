#include "runtime/event.hpp"

#include "runtime/clock.hpp"
#include "runtime/queue.hpp"
#include "runtime/scheduler.hpp"

#include <algorithm>

namespace spoke {

SPOKE_DEFINE_COUNTED(event)

event::event(ref<timeline> line) : line_(std::move(line)) {
  if (line_ && line_->options.profiling) host_times_.submitted = now_ns();
}

event::~event() = default;

bool event::is_known_complete() const {
  const stage now = current_stage();
  return now == stage::complete || (now == stage::issued && line_->has_finished(sequence_));
}

bool event::is_complete() {
  if (!is_known_complete()) {
    if (current_stage() != stage::issued || !marker().reached()) return false;
    line_->note_finished(sequence_);
  }
  if (checker* const watching = active_checker) watching->note_finished(command_);
  return true;
}

std::uint32_t event::tool_id() const { return line_ ? line_->id : spoke::tool_id(0, 0); }

void event::wait(const fence_cause& cause) {
  fence(cause, tool_id(), [this] { block(); });
}

void event::block() {
  if (current_stage() == stage::pending) scheduler::instance().block_while_pending(*this);
  if (checker* const watching = active_checker) watching->note_finished(command_);
  if (is_known_complete()) return;
  // The last command on a stream needs no driver event.
  if (line_->issued.load(std::memory_order_acquire) == sequence_) {
    line_->stream->synchronize();
  } else {
    marker().wait();
  }
  line_->note_finished(sequence_);
}

backend::marker& event::marker() {
  const std::lock_guard lock(line_->mutex);
  if (!end_marker_) end_marker_ = line_->stream->record(false);
  return *end_marker_;
}

event::times event::timing() {
  if (timed_by_) return timed_by_->timing();
  if (!start_marker_) return host_times_;
  // A device's clock is only calibrated to the host's, so order is enforced here.
  times result = host_times_;
  result.started = std::max(result.submitted, start_marker_->timestamp());
  result.ended = std::max(result.started, end_marker_->timestamp());
  return result;
}

}  // namespace spoke
