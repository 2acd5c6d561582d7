#include "support/background.hpp"

#include "support/cores.hpp"
#include "support/first_at_exit.hpp"
#include "support/immortal.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <condition_variable>
#include <cstdlib>
#include <deque>
#include <mutex>
#include <utility>

namespace spoke::background {
namespace {

constexpr unsigned most_threads = 32;
constexpr std::chrono::milliseconds longest_wait_at_exit{500};

class pool {
public:
  void start(purpose why, std::function<void()> task) {
    if (!claim()) return;
    const std::lock_guard lock(mutex_);
    if (is_stopping_) return;
    // For an exit by any thread, this comes before the handlers that the driver has registered by now.
    std::atexit(stop_at_exit);
    waiting_[static_cast<int>(why)].push_back(std::move(task));
    ++unfinished_[static_cast<int>(why)];
    if (threads_ < std::min(unfinished_[0] + unfinished_[1] + unfinished_[2], thread_count())) add_thread();
    has_task_.notify_one();
  }

  void call_at_exit(std::function<void()> action) {
    if (!claim()) return;
    const std::lock_guard lock(mutex_);
    last_actions_.push_back(std::move(action));
  }

  void use_driver(const std::function<void()>& calls) {
    std::unique_lock lock(mutex_);
    if (has_stopped_) return;
    ++in_drivers_;
    lock.unlock();
    const auto leave = [&](pool*) {
      lock.lock();
      --in_drivers_;
      has_progressed_.notify_all();
    };
    const std::unique_ptr<pool, decltype(leave)> inside(this, leave);
    calls();
  }

  static void stop_at_exit() { immortal<pool>().stop(); }

private:
  bool claim() {
    pid_t owner = 0;
    return owner_.compare_exchange_strong(owner, getpid()) || owner == getpid();
  }

  void add_thread() {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    keep_to_own_cores(attributes);
    pthread_t thread;
    const auto work = [](void* self) -> void* { static_cast<pool*>(self)->work(); };
    if (pthread_create(&thread, &attributes, work, this) == 0) ++threads_;
    pthread_attr_destroy(&attributes);
  }

  [[noreturn]] void work() {
    std::unique_lock lock(mutex_);
    for (;;) {
      auto* const tasks = std::ranges::find_if_not(waiting_, &task_list::empty);
      if (tasks == waiting_.end() || has_stopped_) {
        has_task_.wait(lock);
        continue;
      }
      const std::function<void()> task = std::move(tasks->front());
      tasks->pop_front();
      lock.unlock();
      task();
      lock.lock();
      --unfinished_[tasks - waiting_.begin()];
      has_progressed_.notify_all();
    }
  }

  void stop() {
    if (owner_ != getpid()) return;
    std::unique_lock lock(mutex_);
    const task_list actions = std::exchange(last_actions_, {});
    lock.unlock();
    for (const auto& action : actions) action();
    lock.lock();
    if (std::exchange(is_stopping_, true)) return;
    waiting_[static_cast<int>(purpose::look_ahead)].clear();
    waiting_[static_cast<int>(purpose::slow_optimisation)].clear();
    has_progressed_.wait_for(lock, longest_wait_at_exit,
                             [&] { return unfinished_[static_cast<int>(purpose::quick_optimisation)] == 0; });
    has_stopped_ = true;
    has_progressed_.wait(lock, [&] { return in_drivers_ == 0; });
  }

  using task_list = std::deque<std::function<void()>>;

  /// The first process to start a task. A fork of it has none of the threads, and perhaps a mutex that one
  /// held.
  std::atomic<pid_t> owner_{0};
  std::mutex mutex_;
  std::condition_variable has_task_;
  std::condition_variable has_progressed_;
  task_list last_actions_;
  // By purpose.
  std::array<task_list, 3> waiting_;
  std::array<unsigned, 3> unfinished_{};
  unsigned threads_ = 0;
  unsigned in_drivers_ = 0;
  bool is_stopping_ = false;
  bool has_stopped_ = false;
};

/// A driver's compiler makes static objects as it goes, which exit would destroy under a task.
[[gnu::constructor]] void stop_before_drivers_do() { call_first_at_exit<pool::stop_at_exit>(); }

}  // namespace

unsigned thread_count() { return std::min(own_cores().threads, most_threads); }

void start(purpose why, std::function<void()> task) { immortal<pool>().start(why, std::move(task)); }

void call_at_exit(std::function<void()> action) { immortal<pool>().call_at_exit(std::move(action)); }

void use_driver(const std::function<void()>& calls) { immortal<pool>().use_driver(calls); }

}  // namespace spoke::background
