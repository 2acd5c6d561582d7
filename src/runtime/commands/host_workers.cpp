#include "runtime/commands/host_workers.hpp"

#include "support/error.hpp"

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <algorithm>
#include <array>
#include <cstdint>

#include <chrono>
#include <cstdlib>
#include <fstream>
#include <thread>

namespace spoke {

static constinit thread_local bool is_worker = false;

host_workers::host_workers() {
  // A forked child has none of the threads, and must not wait for one that its parent had free.
  static host_workers* const only = this;
  pthread_atfork(nullptr, nullptr, [] {
    new (only) host_workers(after_fork{});
    is_worker = false;
  });
}

void host_workers::post(std::function<void()> work) {
  const std::lock_guard lock(mutex_);
  waiting_.push_back(std::move(work));
  posted_.notify_one();
  keep_one_free();
}

std::ptrdiff_t host_workers::unfinished() {
  const std::lock_guard lock(mutex_);
  return std::ssize(waiting_) + threads_ - free_;
}

bool host_workers::are_asleep() {
  const std::lock_guard lock(mutex_);
  return std::ranges::all_of(busy_, [](pid_t thread) {
    if (thread == gettid()) return true;
    // The number of the system call that it is in, and then the arguments.
    long call = -1;
    std::array<std::uintptr_t, 4> arguments{};
    std::ifstream state(concat("/proc/self/task/", thread, "/syscall"));
    state >> call >> std::hex;
    for (std::uintptr_t& argument : arguments) state >> argument;
#ifdef SYS_pause
    if (call == SYS_pause) return true;
#endif
    // Elsewhere `pause` polls no files. That call's time limit is its third argument, and a futex's its
    // fourth.
    return call == SYS_rt_sigsuspend || (call == SYS_ppoll && arguments[1] == 0 && arguments[2] == 0) ||
           (call == SYS_futex && arguments[3] == 0);
  });
}

bool host_workers::is_own_thread() { return is_worker; }

void host_workers::keep_one_free() {
  if (free_ > 0 || waiting_.empty() || threads_ == max_threads) return;
  try {
    std::thread(&host_workers::serve, this).detach();
  } catch (const std::system_error& error) {
    // The work waits for a busy thread. With none, it and all that follows it would wait for ever.
    if (threads_ > 0) return;
    warn(concat("ending the program, as no thread can be started to run a host task: ", error.what()));
    std::abort();
  }
  ++threads_;
  ++free_;
}

void host_workers::serve() {
  constexpr std::chrono::seconds idle_life(10);
  pthread_setname_np(pthread_self(), "spoke-host");
  is_worker = true;
  const pid_t self = gettid();
  std::unique_lock lock(mutex_);
  while (posted_.wait_for(lock, idle_life, [this] { return !waiting_.empty(); })) {
    std::function<void()> work = std::move(waiting_.front());
    waiting_.pop_front();
    --free_;
    busy_.push_back(self);
    keep_one_free();
    lock.unlock();
    work();
    work = nullptr;
    lock.lock();
    std::erase(busy_, self);
    ++free_;
  }
  --free_;
  --threads_;
}

}  // namespace spoke
