#include "runtime/commands/reports.hpp"

#include "runtime/commands/queue.hpp"
#include "runtime/kernels/work_record.hpp"
#include "runtime/memory/allocations.hpp"
#include "runtime/memory/reports.hpp"
#include "runtime/tools/events.hpp"
#include "runtime/tools/library.hpp"
#include "runtime/tools/recorder.hpp"
#include "support/clock.hpp"
#include "support/immortal.hpp"

namespace spoke {

using namespace tools;

std::uint32_t tools::id_of(const queue& subject) noexcept { return subject.line().id; }

namespace {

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

  place to() const { return reports::place_of(target_, to_); }
  place from() const { return reports::place_of(source_, from_); }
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

log::record* record(const command& work, const timeline& line) {
  const auto add = [id = line.id](log::category kind, std::string_view label, std::uint64_t bytes = 0) {
    return recorder::add({.what = log::event::command, .kind = kind, .id = id, .bytes = bytes}, label);
  };
  if (const auto* launch = std::get_if<kernel_command>(&work.action)) {
    if (launch->variant)
      record_work(*launch->source, line.target, *launch->variant, launch->shape, work.payload);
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

void reports::queue_created(const timeline& line) {
  library::start_implicitly();
  library::add_device(line.target);
  if (is_listening(profiler))
    recorder::add({.what = log::event::device, .id = line.id}, line.target.selector());
}

void reports::submitted(command& work, const timeline& line) {
  if (is_listening(profiler)) work.watch.record = record(work, line);
  // A tool's own commands are not reported to it.
  work.watch.to_report =
      is_listening(tool_callbacks) && open_scopes.operations == 0 && open_scopes.runtime_events == 0;
}

void reports::run(const command& work, const timeline& line, const std::function<void()>& action) {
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

}  // namespace spoke
