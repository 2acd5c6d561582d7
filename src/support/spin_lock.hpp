#pragma once

#include "support/spinning.hpp"

#include <sched.h>

#include <atomic>

namespace spoke {

/// For a few instructions that all of a launch's threads reach at once. std::mutex would put them to sleep,
/// and waking them takes longer than many a launch.
class spin_lock {
public:
  void lock() {
    constexpr unsigned looks_before_yield = 500;
    for (unsigned looks = 0;
         is_held_.load(std::memory_order_relaxed) || is_held_.exchange(true, std::memory_order_acquire);) {
      if (++looks < looks_before_yield) {
        pause_briefly();
      } else {
        sched_yield();
      }
    }
  }
  void unlock() { is_held_.store(false, std::memory_order_release); }

private:
  std::atomic<bool> is_held_{false};
};

}  // namespace spoke
