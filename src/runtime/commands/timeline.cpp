#include "runtime/commands/timeline.hpp"

#include "backends/interface/interop.hpp"
#include "runtime/commands/exit.hpp"
#include "runtime/commands/reports.hpp"
#include "runtime/devices/device.hpp"
#include "runtime/kernels/preload.hpp"
#include "runtime/memory/allocations.hpp"
#include "runtime/tools/fence.hpp"
#include "runtime/tools/recorder.hpp"
#include "support/error.hpp"

#include <algorithm>
#include <bit>

namespace spoke {

SPOKE_DEFINE_COUNTED(timeline)

namespace {

constexpr std::size_t smallest_workspace = 64 << 10;

/// Counts from 1, and starts again when the identifier's 17 bits run out.
std::uint32_t next_instance() {
  static std::atomic<std::uint32_t> count{0};
  return count++ % tools::identifier::last_instance + 1;
}

std::unique_ptr<backend::stream> make_stream(device& target, const queue_options& options, bool timed) {
  start_reading_ahead(target);
  backend::device& driver = target.driver();
  if (options.adopted) return driver.interop()->adopt_stream(*options.adopted);
  if (options.urgent) return driver.create_urgent_stream();
  return options.in_order || timed ? driver.create_stream() : driver.create_overlapping_stream();
}

}  // namespace

struct timeline::dispatcher {
  timeline& line;
  std::span<const std::byte> payload;

  void operator()(const kernel_command& launch) const {
    backend::launch call{*launch.code, payload, launch.parameters};
    if (launch.shape.workspace_bytes > 0)
      call.parameters.workspace = line.workspace(launch.shape.workspace_bytes);
    line.stream->run(call);
    if (launch.variant->facts.may_wait) line.last_that_may_wait = line.issued + 1;
  }
  void operator()(const copy_command& copy) const { line.stream->run(copy); }
  void operator()(fill_command fill) const {
    fill.pattern = payload.data();
    line.stream->run(fill);
  }
  void operator()(const prefetch_command& prefetch) const { line.stream->run(prefetch); }
  void operator()(const native_command& native) const {
    of_running_command = &line;
    native.enqueue();
  }
  void operator()(std::monostate) const {}
  void operator()(const host_task&) const {}
  void operator()(const graph_command&) const {}
};

timeline::timeline(device& target, context& owner, queue_options options)
    : target(target),
      owner(&owner),
      options(std::move(options)),
      timed(this->options.profiling || tools::is_listening(tools::profiler)),
      checker(target.driver().checker()),
      id(tool_id(target.number(), next_instance())),
      stream(make_stream(target, this->options, timed)),
      errors(this->options.handler ? this->options.handler : owner.handler()) {
  owner.note_queue_on(target);
  start_preloading(target);
  finish_at_exit(*this);
  reports::queue_created(*this);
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

void timeline::dispatch(const command& work) {
  const dispatcher to_driver{*this, work.payload};
  std::visit(to_driver, work.action);
  std::ranges::for_each(work.further_copies, to_driver);
}

void timeline::run(const command& work, std::span<backend::marker* const> others, timing_markers& around) {
  for (backend::marker* other : others) stream->follow(*other);
  if (timed) [[unlikely]] {
    if (work.watch.record) tools::recorder::mark_start({*stream, id, issued}, !others.empty());
    if (options.profiling) around.start = stream->record(true);
  }
  dispatch(work);
  if (timed) [[unlikely]] {
    if (work.watch.record) tools::recorder::mark_end({*stream, id, issued}, *work.watch.record);
    if (options.profiling) around.end = stream->record(true);
  }
}

}  // namespace spoke
