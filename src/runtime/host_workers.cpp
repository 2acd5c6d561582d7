#include "runtime/host_workers.hpp"

#include "runtime/error.hpp"

#include <pthread.h>

#include <chrono>
#include <cstdlib>
#include <thread>

namespace spoke {

host_workers::host_workers() {
  // A forked child has none of the threads, and must not wait for one that its parent had free.
  static host_workers* const only = this;
  pthread_atfork(nullptr, nullptr, [] { new (only) host_workers(after_fork{}); });
}

void host_workers::post(std::function<void()> work) {
  const std::lock_guard lock(mutex_);
  waiting_.push_back(std::move(work));
  posted_.notify_one();
  keep_one_free();
}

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
  std::unique_lock lock(mutex_);
  while (posted_.wait_for(lock, idle_life, [this] { return !waiting_.empty(); })) {
    std::function<void()> work = std::move(waiting_.front());
    waiting_.pop_front();
    --free_;
    keep_one_free();
    lock.unlock();
    work();
    work = nullptr;
    lock.lock();
    ++free_;
  }
  --free_;
  --threads_;
}

}  // namespace spoke
