#include "runtime/queue.hpp"

#include "runtime/device.hpp"
#include "runtime/error.hpp"
#include "runtime/exit.hpp"
#include "runtime/interop.hpp"
#include "runtime/memory.hpp"
#include "runtime/scheduler.hpp"

#include <algorithm>
#include <bit>

namespace spoke {

SPOKE_DEFINE_COUNTED(timeline)
SPOKE_DEFINE_COUNTED(queue)

namespace {

constexpr std::size_t smallest_workspace = 64 << 10;

/// Counts from 1, and starts again when the identifier's 17 bits run out.
std::uint32_t next_instance() {
  static std::atomic<std::uint32_t> count{0};
  return count++ % tools::identifier::last_instance + 1;
}

/// The one point that every command passes on its way to a driver.
struct dispatcher {
  timeline& line;
  std::span<const std::byte> payload;

  void operator()(const kernel_command& launch) const {
    backend::launch call{*launch.code, payload, launch.parameters};
    if (launch.shape.workspace_bytes > 0)
      call.parameters.workspace = line.workspace(launch.shape.workspace_bytes);
    line.stream->run(call);
    if (launch.may_wait) line.last_that_may_wait = line.issued + 1;
  }
  void operator()(const copy_command& copy) const { line.stream->run(copy); }
  void operator()(fill_command fill) const {
    fill.pattern = payload.data();
    line.stream->run(fill);
  }
  void operator()(const prefetch_command& prefetch) const { line.stream->run(prefetch); }
  void operator()(const native_command& native) const { native.enqueue(); }
  void operator()(std::monostate) const {}
  void operator()(const host_task&) const {}
};

// Each returns the event's marker, if the queue keeps times. They are out of line, so that an ordinary launch
// pays nothing for the profiler.
[[gnu::noinline]] std::unique_ptr<backend::marker> start_timing(timeline& line, const command& work,
                                                                bool follows_other_streams) {
  if (work.watch.record) observer::dispatching(line, follows_other_streams);
  return line.options.profiling ? line.stream->record(true) : nullptr;
}

[[gnu::noinline]] std::unique_ptr<backend::marker> end_timing(timeline& line, const command& work) {
  if (work.watch.record) observer::dispatched(line, *work.watch.record);
  return line.options.profiling ? line.stream->record(true) : nullptr;
}

}  // namespace

timeline::timeline(device& target, context& owner, queue_options options)
    : target(target),
      owner(&owner),
      options(std::move(options)),
      timed(this->options.profiling || observer::is_profiling()),
      id(tool_id(target.number(), next_instance())),
      stream(this->options.adopted  ? target.driver().interop()->adopt_stream(*this->options.adopted)
             : this->options.urgent ? target.driver().create_urgent_stream()
                                    : target.driver().create_stream()),
      errors(this->options.handler ? this->options.handler : owner.handler()) {
  owner.note_queue_on(target);
  finish_at_exit(*this);
  observer::queue_created(*this);
}

timeline::~timeline() {
  leave_rest_to_device(*this);
  report_failure_of("releasing a queue", [this] { free_workspace(); });
}

void timeline::note_finished(std::uint64_t sequence) {
  std::uint64_t known = finished_.load(std::memory_order_relaxed);
  while (known < sequence && !finished_.compare_exchange_weak(known, sequence, std::memory_order_release)) {
  }
}

void timeline::free_workspace() {
  workspace_bytes_ = 0;
  if (!workspace_) return;
  if (!has_finished(issued))
    fence({"spoke: release a reduction's workspace"}, id, [this] { stream->synchronize(); });
  deallocate(std::exchange(workspace_, nullptr));
  for (std::byte* old : std::exchange(outgrown_, {})) deallocate(old);
}

void* timeline::workspace(std::size_t bytes) {
  if (bytes > workspace_bytes_) [[unlikely]] {
    if (workspace_ && !has_finished(last_that_may_wait))
      outgrown_.push_back(std::exchange(workspace_, nullptr));
    free_workspace();
    const std::size_t size = std::max(std::bit_ceil(bytes), smallest_workspace);
    workspace_ = allocate(target, size, "a reduction's workspace");
    workspace_bytes_ = size;
    const std::byte zero{};
    stream->run(fill_command{workspace_, &zero, 1, workspace_zeroed_bytes});
  }
  return workspace_;
}

queue::queue(device& target, context& owner, queue_options options)
    : line_(make_ref<timeline>(target, owner, std::move(options))) {}

ref<event> queue::submit(command& work) {
  if (tools::active()) {
    observer::submitted(work, *line_);
    if (work.watch.to_report) return scheduler::instance().submit(*this, work);
  }
  if (work.requirements.empty() && work.is_plain() && !active_checker && can_follow(work.after)) {
    if (ref<event> issued = try_issue(work)) [[likely]]
      return issued;
  }
  return scheduler::instance().submit(*this, work);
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

std::vector<backend::marker*> queue::markers_before(const command& work) const {
  std::vector<backend::marker*> markers;
  for (const ref<event>& earlier : work.after) {
    if (earlier->line() != line_.get() && !earlier->is_known_complete())
      markers.push_back(&earlier->marker());
  }
  return markers;
}

bool queue::pass_gate() {
  if (!gate_) return true;
  if (gate_->current_stage() == event::stage::pending) return false;
  // The stream keeps commands behind an issued barrier, but a host task must still be told of it.
  if (line_->options.in_order || gate_->is_known_complete()) gate_ = {};
  return true;
}

ref<event> queue::try_issue(const command& work) {
  const std::vector<backend::marker*> markers = markers_before(work);
  const std::lock_guard lock(line_->mutex);
  if (!pass_gate()) return {};
  // An event that nobody kept is used again, so that a run of launches allocates nothing.
  const bool reusable = tail_ && tail_->has_one_owner() && !line_->options.profiling;
  ref<event> progress = reusable ? tail_ : make_ref<event>(line_);
  issue_locked(work, markers, *progress);
  progress->scheduled_ = false;
  progress->stage_.store(event::stage::issued, std::memory_order_release);
  return progress;
}

bool queue::try_issue_planned(const command& work, event& progress, std::unique_lock<std::mutex>& plans) {
  const auto is_ahead = [this](const ref<event>& earlier) {
    return earlier->line() == line_.get() ? earlier->current_stage() != event::stage::pending
                                          : earlier->is_known_complete();
  };
  if (!work.is_plain() || work.watch || line_->timed || !std::ranges::all_of(work.after, is_ahead))
    return false;
  std::unique_lock lock(line_->mutex);
  if (!pass_gate()) return false;

  // Others can find the event from here on, but whatever they do with the stream waits for its mutex.
  progress.sequence_ = line_->issued.load(std::memory_order_relaxed) + 1;
  progress.stage_.store(event::stage::issued, std::memory_order_release);
  plans.unlock();
  std::exception_ptr error;
  try {
    dispatch_locked(work, {}, progress);
  } catch (...) {
    error = std::current_exception();
  }
  make_tail(progress);
  lock.unlock();
  if (error) line_->errors.add(error);
  return true;
}

void queue::issue(const command& work, event& progress) {
  const std::vector<backend::marker*> markers = markers_before(work);
  const std::lock_guard lock(line_->mutex);
  if (checker* const watching = active_checker) watching->note_issuing(work);
  issue_locked(work, markers, progress);
}

void queue::issue_locked(const command& work, const std::vector<backend::marker*>& markers, event& progress) {
  dispatch_locked(work, markers, progress);
  progress.sequence_ = line_->issued.load(std::memory_order_relaxed) + 1;
  make_tail(progress);
}

void queue::make_tail(event& progress) {
  line_->issued.store(progress.sequence_, std::memory_order_release);
  if (tail_.get() != &progress) tail_ = ref<event>(&progress);
}

void queue::dispatch_locked(const command& work, const std::vector<backend::marker*>& markers,
                            event& progress) {
  backend::stream& stream = *line_->stream;
  const bool new_tail = tail_.get() != &progress;
  // Someone kept the last command's event. Without a marker now, waiting for it would include this command.
  if (new_tail && tail_ && !tail_->has_one_owner() && !tail_->scheduled_ && !tail_->end_marker_ &&
      !line_->has_finished(tail_->sequence_)) {
    tail_->end_marker_ = stream.record(false);
  }
  for (backend::marker* marker : markers) stream.follow(*marker);

  const bool timed = line_->timed;
  auto start = timed ? start_timing(*line_, work, !markers.empty()) : nullptr;
  const dispatcher dispatch{*line_, work.payload};
  std::visit(dispatch, work.action);
  std::ranges::for_each(work.further_copies, dispatch);
  progress.end_marker_ = timed ? end_timing(*line_, work) : nullptr;
  progress.start_marker_ = std::move(start);
}

void queue::enlist(command& work, const ref<event>& progress) {
  const std::lock_guard lock(line_->mutex);
  const bool in_order = line_->options.in_order;
  if (gate_) work.after.push_back(gate_);
  if (work.after_all && !in_order) {
    work.after.insert(work.after.end(), pending_.begin() + behind_gate_, pending_.end());
    behind_gate_ = pending_.size();
  }
  // The stream keeps its own commands in order, but knows nothing of host tasks.
  if (work.is_host_task() && (in_order || work.follows_own_stream) && tail_) work.after.push_back(tail_);
  if (in_order || work.before_all) gate_ = progress;
  progress->pending_position_ = pending_.size();
  pending_.push_back(progress);
}

void queue::delist(event& progress) {
  const std::lock_guard lock(line_->mutex);
  const auto move_to = [&](std::size_t position) {
    const std::size_t vacated = progress.pending_position_;
    std::swap(pending_[vacated], pending_[position]);
    pending_[vacated]->pending_position_ = vacated;
    progress.pending_position_ = position;
  };
  if (progress.pending_position_ < behind_gate_) move_to(--behind_gate_);
  move_to(pending_.size() - 1);
  pending_.pop_back();
}

void queue::wait(const fence_cause& cause) {
  fence(cause, line_->id, [this] { block(); });
}

void queue::block() {
  std::unique_lock lock(line_->mutex);
  const std::vector<ref<event>> pending = pending_;
  lock.unlock();
  for (const ref<event>& held : pending) scheduler::instance().block_while_pending(*held);
  if (checker* const watching = active_checker) watching->note_finished(*line_);

  const std::uint64_t last = line_->issued.load(std::memory_order_acquire);
  if (line_->has_finished(last)) return;
  line_->stream->synchronize();
  line_->note_finished(last);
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
  if (checker* const watching = active_checker) watching->note_finished(*line_);
  return true;
}

}  // namespace spoke
