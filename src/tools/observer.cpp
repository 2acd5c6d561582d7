// Describes what the runtime does in the words of the Kokkos Tools interface.
#include "runtime/observer.hpp"

#include "runtime/clock.hpp"
#include "runtime/error.hpp"
#include "runtime/immortal.hpp"
#include "runtime/kernel.hpp"
#include "runtime/memory.hpp"
#include "runtime/queue.hpp"
#include "tools/events.hpp"
#include "tools/library.hpp"
#include "tools/recorder.hpp"

namespace spoke {

using namespace tools;

std::uint32_t tools::id_of(const queue& subject) noexcept { return subject.line().id; }

std::uint32_t tools::number_of(const device& subject) noexcept { return subject.number(); }

namespace {

constexpr const char* host_space = "Host";

class runtime_event {
public:
  runtime_event() { ++open_scopes.runtime_events; }
  runtime_event(const runtime_event&) = delete;
  runtime_event& operator=(const runtime_event&) = delete;
  ~runtime_event() { --open_scopes.runtime_events; }
};

/// The labels point into `memory`.
place place_of(const allocation& memory, const void* address) {
  const auto named = [&](const char* space, const char* source) {
    return place{space, memory.label.empty() ? source : memory.label.c_str(), address};
  };
  if (!memory.owner || (!memory.usm_context && memory.owner->uses_host_memory())) {
    return named(host_space, "host memory");
  }
  if (memory.kind == sycl::usm::alloc::host) return named("SYCLHostUSM", "sycl::malloc_host");
  if (memory.kind == sycl::usm::alloc::shared) return named("SYCLSharedUSM", "sycl::malloc_shared");
  return named("SYCLDeviceUSM", "sycl::malloc_device");
}

std::uint32_t id_of_memory(const allocation& memory) {
  return place_of(memory, nullptr).space == host_space ? 0 : tool_id(memory.owner->number(), 0);
}

/// A copy or a fill, which Kokkos reports as a copy from a scalar.
class described_copy {
public:
  static std::optional<described_copy> of(const command& work) {
    std::optional<described_copy> found;
    const auto bytes_of = [](const copy_command& copy) { return copy.row_bytes * copy.rows * copy.slices; };
    if (const auto* copy = std::get_if<copy_command>(&work.action)) {
      found = described_copy(copy->to, copy->from, bytes_of(*copy));
    } else if (const auto* fill = std::get_if<fill_command>(&work.action)) {
      found = described_copy(fill->to, work.payload.data(), fill->count * fill->pattern_bytes);
      found->source_.label = "Scalar";
    }
    if (found) {
      for (const copy_command& further : work.further_copies) found->bytes_ += bytes_of(further);
    }
    return found;
  }

  place to() const { return place_of(target_, to_); }
  place from() const { return place_of(source_, from_); }
  std::uint64_t bytes() const { return bytes_; }

private:
  described_copy(const void* to, const void* from, std::uint64_t bytes)
      : to_(to),
        from_(from),
        bytes_(bytes),
        target_(allocation_at(to).value_or(allocation{})),
        source_(allocation_at(from).value_or(allocation{})) {}

  const void* to_;
  const void* from_;
  std::uint64_t bytes_;
  allocation target_;
  allocation source_;
};

const char* label_of(const command& work, const kernel_command& launch) {
  return work.label ? work.label : launch.source->name().c_str();
}

log::record* record(const command& work, std::uint32_t id) {
  const auto add = [id](log::category kind, std::string_view label, std::uint64_t bytes = 0) {
    return recorder::add({.what = log::event::command, .kind = kind, .id = id, .bytes = bytes}, label);
  };
  if (const auto* launch = std::get_if<kernel_command>(&work.action)) {
    return add(log::category::kernel, label_of(work, *launch));
  }
  if (const auto copy = described_copy::of(work)) {
    return add(log::category::copy, copy_label(copy->to(), copy->from()), copy->bytes());
  }
  if (const auto* prefetch = std::get_if<prefetch_command>(&work.action)) {
    return add(log::category::copy, "prefetch", prefetch->bytes);
  }
  if (std::holds_alternative<native_command>(work.action))
    return add(log::category::kernel, "native command");
  return work.is_host_task() ? add(log::category::host_task, "host task") : nullptr;
}

/// Tools expect a kernel to end before the next begins, so the runtime's threads take turns.
struct reporting_turn : std::mutex {};

/// Runs `conclude` whether or not `action` throws.
template <typename Conclude>
void run_then(const std::function<void()>& action, Conclude conclude) {
  try {
    action();
  } catch (...) {
    conclude();
    throw;
  }
  conclude();
}

void report(const command& work, std::uint32_t id, const std::function<void()>& issue) {
  if (const auto* launch = std::get_if<kernel_command>(&work.action)) {
    const pattern kind = launch->shape.workspace_bytes > 0 ? pattern::parallel_reduce : pattern::parallel_for;
    const std::uint64_t handle = announce_kernel(kind, label_of(work, *launch), id);
    run_then(issue, [&] { conclude_kernel(kind, handle); });
  } else if (const auto copy = described_copy::of(work)) {
    // Kokkos's own copies fence, and tools time them on that understanding.
    if (library::has(&callbacks::begin_deep_copy)) library::fence_if_required();
    announce_copy(copy->to(), copy->from(), copy->bytes());
    run_then(issue, [] {
      if (library::has(&callbacks::end_deep_copy)) library::fence_if_required();
      conclude_copy();
    });
  } else {
    issue();
  }
}

}  // namespace

void observer::start() { library::start_implicitly(); }

bool observer::is_profiling() { return is_listening(profiler); }

void observer::queue_created(const timeline& line) {
  start();
  library::add_device(line.target);
  if (is_listening(profiler))
    recorder::add({.what = log::event::device, .id = line.id}, line.target.selector());
}

std::uint64_t observer::begin_wait(const fence_cause& cause, std::uint32_t id) {
  const runtime_event raised;
  if (open_scopes.wait_label) return begin_fence(open_scopes.wait_label, id);
  if (!cause.site.file || open_scopes.fences > 0) return begin_fence(cause.label, id);
  const std::string label =
      std::string(cause.label) + " at " + cause.site.file + ':' + std::to_string(cause.site.line);
  return begin_fence(label.c_str(), id);
}

void observer::end_wait(std::uint64_t handle) {
  const runtime_event raised;
  end_fence(handle);
}

void observer::submitted(command& work, const timeline& line) {
  if (is_listening(profiler)) work.watch.record = record(work, line.id);
  // A tool's own commands are not reported to it.
  work.watch.to_report =
      is_listening(tool_callbacks) && open_scopes.operations == 0 && open_scopes.runtime_events == 0;
}

void observer::run(const command& work, const timeline& line, const std::function<void()>& action) {
  if (work.is_host_task()) {
    const std::uint64_t started = now_ns();
    return run_then(action, [&] {
      if (work.watch.record) recorder::note_host_run(*work.watch.record, started);
    });
  }
  if (!work.watch.to_report) return action();
  const std::lock_guard turn(immortal<reporting_turn>());
  const runtime_event raised;
  report(work, line.id, action);
}

void observer::dispatching(timeline& line, bool follows_other_streams) {
  recorder::mark_start(line, follows_other_streams);
}

void observer::dispatched(timeline& line, log::record& command) { recorder::mark_end(line, command); }

void observer::allocated(const allocation& memory) {
  const runtime_event raised;
  note_allocation(place_of(memory, memory.address), memory.bytes, id_of_memory(memory));
}

void observer::deallocating(const allocation& memory) {
  const runtime_event raised;
  note_release(place_of(memory, memory.address), memory.bytes, id_of_memory(memory));
}

observer::first_launch::first_launch(const std::string& kernel_name, const device& target)
    : record_(recorder::add(
          {.what = log::event::begin, .kind = log::category::cache_load, .id = tool_id(target.number(), 0)},
          kernel_name)) {}

void observer::first_launch::note_compiling() {
  if (record_) record_->kind = log::category::compile;
}

observer::first_launch::~first_launch() {
  if (record_) recorder::add({.what = log::event::end, .kind = record_->kind});
}

}  // namespace spoke
