#include "runtime/commands/exit.hpp"

#include "runtime/commands/queue.hpp"
#include "runtime/commands/scheduler.hpp"
#include "runtime/devices/device.hpp"
#include "runtime/tools/fence.hpp"
#include "support/error.hpp"
#include "support/first_at_exit.hpp"
#include "support/immortal.hpp"

#include <pthread.h>
#include <unistd.h>
#include <map>

#include <cstdlib>
#include <future>
#include <set>
#include <thread>

namespace spoke {
namespace {

/// How long work that may be waiting for the program is given, now that the program will never act.
constexpr std::chrono::seconds patience(5);

/// What a device has been given, and nobody has waited for.
struct backlog {
  bool exists = false;
  bool may_wait = false;

  void add(const timeline& line) {
    exists |= !line.has_finished(line.issued);
    may_wait |= !line.has_finished(line.last_that_may_wait);
  }
};

struct registry {
  std::mutex mutex;
  std::set<timeline*> lines;
  /// For each device that has had a queue: what those that are gone left behind.
  std::map<device*, backlog> left;
  std::uint64_t departures = 0;
  bool gave_up = false;

  registry() {
    pthread_atfork([] { immortal<registry>().mutex.lock(); }, [] { immortal<registry>().mutex.unlock(); },
                   [] { immortal<registry>().forget_parents_work(); });
  }

  void forget_parents_work() {
    for (timeline* line : lines) line->note_finished(line->issued);
    for (auto& [target, work] : left) work = {};
    mutex.unlock();
  }

  std::map<device*, backlog> backlogs() {
    const std::lock_guard lock(mutex);
    std::map<device*, backlog> all = left;
    for (const timeline* line : lines) all[&line->target].add(*line);
    std::erase_if(all, [](const auto& entry) { return !entry.second.exists; });
    return all;
  }

  /// Host tasks may issue more while the device is being waited for.
  struct positions {
    /// By each timeline's id.
    std::map<std::uint32_t, std::uint64_t> issued;
    std::uint64_t departures;
  };

  positions positions_on(const device* target) {
    const std::lock_guard lock(mutex);
    positions now{{}, departures};
    for (const timeline* line : lines) {
      if (&line->target == target) now.issued[line->id] = line->issued;
    }
    return now;
  }

  void note_finished(device* target, const positions& reached) {
    const std::lock_guard lock(mutex);
    for (timeline* line : lines) {
      if (reached.issued.contains(line->id)) line->note_finished(reached.issued.at(line->id));
    }
    if (departures == reached.departures) left[target] = {};
  }
};

void finish_backlogs() {
  registry& all = immortal<registry>();
  for (const auto& [target, work] : all.backlogs()) {
    const auto positions = all.positions_on(target);
    report_failure_of("work that was queued at exit", [target] { target->driver().synchronize(); });
    all.note_finished(target, positions);
  }
}

/// Returns what it gave up on, or null.
const char* block_until_idle() {
  using clock = std::chrono::steady_clock;
  registry& all = immortal<registry>();
  std::future<void> devices;
  for (auto last_progress = clock::now();; std::this_thread::sleep_for(std::chrono::microseconds(200))) {
    const bool has_tasks = scheduler::instance().is_busy();
    const std::map<device*, backlog> backlogs = all.backlogs();
    if (!has_tasks && backlogs.empty()) return nullptr;
    // Another thread waits for the devices, since that cannot be given up.
    if (!backlogs.empty() &&
        (!devices.valid() || devices.wait_for(clock::duration()) == std::future_status::ready)) {
      std::packaged_task<void()> task(finish_backlogs);
      devices = task.get_future();
      std::thread(std::move(task)).detach();
      last_progress = clock::now();
    }
    const bool may_wait =
        std::ranges::any_of(backlogs, [](const auto& entry) { return entry.second.may_wait; });
    if (!may_wait && (!backlogs.empty() || !scheduler::instance().is_asleep())) last_progress = clock::now();
    if (clock::now() - last_progress > patience) return may_wait ? "a kernel" : "a host task";
  }
}

void finish_queued_work() {
  registry& all = immortal<registry>();
  if (all.gave_up || (!scheduler::instance().is_busy() && all.backlogs().empty())) return;
  report_failure_of("finishing the work that was queued at exit", [&] {
    fence({"spoke: finish the work that is queued at exit"}, tool_id(0, 0), [&] {
      const char* const left = block_until_idle();
      all.gave_up = left != nullptr;
      if (left)
        warn(concat(
            "the program ends with ", left,
            " unfinished, as that seems to be waiting for it. To let it finish, wait for its queue first."));
    });
  });
}

/// Host tasks may use static objects.
[[gnu::constructor]] void finish_before_static_destructors() { call_first_at_exit<finish_queued_work>(); }

/// For what static destructors have queued.
[[gnu::destructor]] void finish_last() {
  finish_queued_work();
  async_errors::report_uncollected();
}

}  // namespace

void finish_at_exit(timeline& line) {
  registry& all = immortal<registry>();
  std::unique_lock lock(all.mutex);
  all.lines.insert(&line);
  const bool is_new_device = all.left.try_emplace(&line.target).second;
  lock.unlock();
  // Any thread may exit. This runs before the handlers of the driver, which is open by now.
  if (is_new_device) std::atexit(finish_queued_work);
}

void leave_rest_to_device(timeline& line) {
  registry& all = immortal<registry>();
  const std::lock_guard lock(all.mutex);
  all.lines.erase(&line);
  ++all.departures;
  all.left[&line.target].add(line);
}

}  // namespace spoke
