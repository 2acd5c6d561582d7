// The threads of Kokkos::Threads. Unlike the CPU device's, all that are given a job run it at the same time,
// so that they can wait for each other.
#include "kokkos/host_threads.hpp"

#include <kokkos/detail/atomics.hpp>
#include <kokkos/detail/runtime.hpp>

#include "support/immortal.hpp"
#include "support/spinning.hpp"

#include <array>
#include <atomic>
#include <deque>
#include <mutex>
#include <thread>

namespace Kokkos::Impl {
namespace {

using Body = void (*)(const void*, int, int);

/// About 50 microseconds, which bridges the gap between launches in a loop and little else.
constexpr unsigned turns_before_resting = 2000;

int concurrency = 1;
constinit thread_local int own_rank = 0;
constinit thread_local bool is_in_region = false;

class Pool {
public:
  /// An exception could not wait for the other threads, so it ends the program, as in OpenMP.
  void run(int threads, Body body, const void* argument) noexcept {
    const std::lock_guard lock(mutex_);
    while (std::ssize(workers_) < threads - 1) {
      Worker& worker = workers_.emplace_back();
      std::thread(&Pool::serve, this, std::ref(worker), workers_.size()).detach();
    }
    body_ = body;
    argument_ = argument;
    threads_ = threads;
    unfinished_.store(threads - 1, std::memory_order_relaxed);
    for (int other = 0; other < threads - 1; ++other) {
      workers_[other].jobs.fetch_add(1, std::memory_order_release);
      workers_[other].jobs.notify_one();
    }
    is_in_region = true;
    body(argument, 0, threads);
    is_in_region = false;
    for (unsigned turns = 0; unfinished_.load(std::memory_order_acquire) != 0;) pause_for_others(turns);
  }

private:
  struct alignas(KOKKOS_MEMORY_ALIGNMENT) Worker {
    std::atomic<unsigned> jobs{0};
  };

  void serve(Worker& self, int rank) {
    own_rank = rank;
    is_in_region = true;
    for (unsigned done = 0;; ++done) {
      for (unsigned turns = 0;
           turns < turns_before_resting && self.jobs.load(std::memory_order_relaxed) == done;)
        pause_for_others(turns);
      self.jobs.wait(done, std::memory_order_acquire);
      body_(argument_, rank, threads_);
      unfinished_.fetch_sub(1, std::memory_order_release);
    }
  }

  std::mutex mutex_;
  std::deque<Worker> workers_;
  Body body_ = nullptr;
  const void* argument_ = nullptr;
  int threads_ = 1;
  alignas(KOKKOS_MEMORY_ALIGNMENT) std::atomic<int> unfinished_{0};
};

std::mutex& lock_for(const void* address) {
  auto& locks = spoke::immortal<std::array<std::mutex, 251>>();
  return locks[reinterpret_cast<std::uintptr_t>(address) % locks.size()];
}

}  // namespace

void set_host_concurrency(int threads) { concurrency = threads; }
int host_concurrency() { return concurrency; }
int host_rank() { return own_rank; }
bool in_host_region() { return is_in_region; }

void run_on_threads(int threads, Body body, const void* argument) {
  if (threads == 1 || is_in_region) return body(argument, 0, 1);
  spoke::immortal<Pool>().run(threads, body, argument);
}

void pause_for_others(unsigned& turns) {
  if (turns++ < turns_before_resting)
    spoke::pause_briefly();
  else
    std::this_thread::yield();
}

HostOnlyAtomicWiderThan8Bytes::HostOnlyAtomicWiderThan8Bytes(const void* address) : address(address) {
  lock_for(address).lock();
}

HostOnlyAtomicWiderThan8Bytes::~HostOnlyAtomicWiderThan8Bytes() { lock_for(address).unlock(); }

}  // namespace Kokkos::Impl
