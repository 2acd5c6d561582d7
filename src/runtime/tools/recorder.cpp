#include "runtime/tools/recorder.hpp"

#include "runtime/devices/device.hpp"
#include "runtime/tools/log_writer.hpp"
#include "support/clock.hpp"
#include "support/environment.hpp"
#include "support/error.hpp"

#include <pthread.h>

#include <algorithm>
#include <deque>
#include <map>
#include <mutex>
#include <optional>

namespace spoke::tools::recorder {
namespace {

// Reading a GPU's times takes microseconds a command. After a launch that overlaps the kernel, so each launch
// reads a few. After a wait the device stands idle meanwhile, so waits get only a small share of the run.
constexpr std::size_t collected_by_a_launch = 2;
constexpr std::uint64_t run_ns_per_collecting_ns = 200;
constexpr std::uint64_t most_collecting_ahead_ns = 500'000;

struct timed_command {
  log::record* entry;
  /// Null if it started when the one before ended.
  std::unique_ptr<backend::marker> start;
  std::unique_ptr<backend::marker> end;
};

/// One stream's commands whose times have not been read, the oldest first.
struct lane {
  std::deque<timed_command> commands;
  std::uint64_t last_end = 0;
  /// Between `mark_start` and `mark_end`, when the lane must stay and only one thread uses `next_start`.
  bool dispatching = false;
  std::unique_ptr<backend::marker> next_start;

  bool is_idle() const { return commands.empty() && !dispatching; }

  void collect(std::size_t most) {
    for (; most > 0 && !commands.empty() && commands.front().end->reached(); --most, commands.pop_front()) {
      const auto& [entry, start, end] = commands.front();
      // A device's clock is only calibrated to the host's, so order is enforced here.
      entry->started = std::max({entry->time, last_end, start ? start->timestamp() : 0});
      last_end = std::max(entry->started, end->timestamp());
      std::atomic_ref(entry->ended).store(last_end, std::memory_order_release);
    }
  }
};

struct recording {
  explicit recording(std::string folder) : folder(std::move(folder)) {}

  const std::string folder;
  std::mutex mutex;
  /// Made for the first record, so that a process that never uses Spoke leaves no log.
  std::optional<log::writer> log;
  bool failed = false;
  std::map<std::uint32_t, lane> lanes;
  /// When the run will have lasted long enough to pay for the collecting that waits have done.
  std::atomic<std::uint64_t> collecting_paid_at{0};
  /// For each device, the queue and the position in it of the last command timed.
  std::array<std::pair<std::uint32_t, std::uint64_t>, max_devices> latest{};
};

/// Never destroyed. A forked child makes another, and so keeps a log of its own.
constinit recording* current = nullptr;

[[gnu::constructor]] void start_if_asked() {
  const auto folder = environment::text(log::folder_variable);
  if (!folder) return;
  current = new recording(std::string(*folder));
  pthread_atfork(nullptr, nullptr, [] { current = new recording(current->folder); });
  set_listening(profiler, true);
}

std::uint32_t this_thread() {
  static thread_local const std::uint32_t id = gettid();
  return id;
}

/// The caller holds the mutex.
void collect_lane(lane& commands, std::size_t most) {
  try {
    commands.collect(most);
  } catch (const sycl::exception&) {
    // The program hears of the device's fault from its own wait. These commands stay untimed.
    commands.commands.clear();
  }
}

void collect_all() {
  const std::lock_guard lock(current->mutex);
  for (auto& [id, commands] : current->lanes) collect_lane(commands, SIZE_MAX);
  // Idle lanes go, so that the cost does not grow with the number of queues there have been.
  std::erase_if(current->lanes, [](const auto& entry) { return entry.second.is_idle(); });
}

}  // namespace

log::record* write(log::record entry, std::string_view name) {
  const std::lock_guard lock(current->mutex);
  if (current->failed) return nullptr;
  try {
    if (!current->log) current->log.emplace(current->folder);
    entry.name = current->log->index_of(name);
    entry.thread = this_thread();
    entry.time = now_ns();
    return &current->log->append(entry);
  } catch (const std::system_error& error) {
    current->failed = true;
    warn(concat("the profile stops here: cannot write to ", current->folder, ": ", error.code().message(),
                ". Use `spoke profile --save` with a folder that this process can write to."));
    return nullptr;
  }
}

void mark_start(const stream_position& place, bool follows_other_streams) {
  std::unique_lock lock(current->mutex);
  // A marker costs a GPU a microsecond or two, and commands that run back to back need only one each.
  lane& own = current->lanes[place.id];
  own.dispatching = true;
  const bool back_to_back =
      !follows_other_streams && !own.commands.empty() &&
      current->latest[identifier::unpack(place.id).device] == std::pair{place.id, place.issued} &&
      !own.commands.back().end->reached();
  lock.unlock();
  own.next_start = back_to_back ? nullptr : place.stream.record(true);
}

void mark_end(const stream_position& place, log::record& command) {
  // By now a driver has been opened, so this runs before that closes.
  [[maybe_unused]] static const int registered = std::atexit(collect_all);
  auto end = place.stream.record(true);
  const std::lock_guard lock(current->mutex);
  current->latest[identifier::unpack(place.id).device] = {place.id, place.issued + 1};
  lane& own = current->lanes[place.id];
  own.commands.emplace_back(&command, std::move(own.next_start), std::move(end));
  own.dispatching = false;
  collect_lane(own, collected_by_a_launch);
}

void collect() {
  if (!is_listening(profiler)) return;
  const std::uint64_t start = now_ns();
  const std::uint64_t paid_at = std::max(current->collecting_paid_at.load(), start);
  if (paid_at - start > most_collecting_ahead_ns * run_ns_per_collecting_ns) return;
  collect_all();
  current->collecting_paid_at = paid_at + (now_ns() - start) * run_ns_per_collecting_ns;
}

void note_host_run(log::record& command, std::uint64_t started) {
  command.thread = this_thread();
  command.started = started;
  std::atomic_ref(command.ended).store(now_ns(), std::memory_order_release);
}

}  // namespace spoke::tools::recorder
