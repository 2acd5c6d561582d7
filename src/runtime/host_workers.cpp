#include "runtime/host_workers.hpp"

#include <pthread.h>

#include <chrono>
#include <thread>

namespace spoke {

void host_workers::post(std::function<void()> work) {
  const std::lock_guard lock(mutex_);
  waiting_.push_back(std::move(work));
  posted_.notify_one();
  keep_one_free();
}

void host_workers::keep_one_free() {
  if (free_ > 0 || waiting_.empty() || threads_ == max_threads) return;
  std::thread(&host_workers::serve, this).detach();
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
