#include "runtime/buffers/user_mutex.hpp"

#include "runtime/commands/queue.hpp"
#include "runtime/devices/platform.hpp"

#include <latch>
#include <memory>
#include <set>
#include <thread>

namespace spoke {
namespace {

/// A mutex must be unlocked by the thread that locked it, and two host tasks may run on different threads.
class mutex_holder {
public:
  /// Taking them in the order of their addresses keeps two commands from deadlocking.
  std::set<std::mutex*> mutexes;

  void lock() {
    thread_ = std::jthread([this] {
      for (std::mutex* mutex : mutexes) mutex->lock();
      locked_.count_down();
      finished_.wait();
      for (std::mutex* mutex : mutexes) mutex->unlock();
    });
    locked_.wait();
  }

  void unlock() {
    finished_.count_down();
    thread_.join();
  }

private:
  std::latch locked_{1};
  std::latch finished_{1};
  std::jthread thread_;
};

}  // namespace

ref<event> submit_under_user_mutexes(queue& target, command& work) {
  const auto holder = std::make_shared<mutex_holder>();
  command locking;
  command unlocking;
  // It follows all that the command follows, since any of those may need the same mutex.
  locking.after = work.after;
  locking.follows_own_stream = work.follows_own_stream;
  for (const requirement& needed : work.requirements) {
    std::mutex* const mutex = needed.access->storage().user_mutex();
    if (!mutex) {
      locking.requirements.push_back(needed);
      continue;
    }
    holder->mutexes.insert(mutex);
    const requirement on_host{make_ref<buffer_access>(*needed.access, access_request{.writes = true}),
                              &host_device()};
    on_host.access->address_on(host_device());
    locking.requirements.push_back(on_host);
    unlocking.requirements.push_back(on_host);
  }
  locking.action = host_task([holder] { holder->lock(); });
  unlocking.action = host_task([holder] { holder->unlock(); });

  // Their accesses keep the three in order. If another thread's `locking` came between them, it would wait
  // for the mutex while the rest of these waited for it.
  static std::mutex submitting;
  const std::lock_guard together(submitting);
  plan_and_submit(target, locking);
  try {
    plan_and_submit(target, work);
  } catch (...) {
    plan_and_submit(target, unlocking);
    throw;
  }
  return plan_and_submit(target, unlocking);
}

}  // namespace spoke
