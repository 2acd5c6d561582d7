#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>

namespace spoke {

/// Threads for work that may block: host tasks, and waits for another backend. One starts whenever all are
/// busy, so that a blocked task does not hold up an unrelated one. There is one, which is never destroyed.
class host_workers {
public:
  static constexpr unsigned max_threads = 256;

  host_workers();

  /// `work` must not throw.
  void post(std::function<void()> work);

private:
  struct after_fork {};
  explicit host_workers(after_fork) {}

  /// Starts a thread if work is waiting and all are busy. The caller holds the mutex.
  void keep_one_free();
  void serve();

  std::mutex mutex_;
  std::condition_variable posted_;
  std::deque<std::function<void()>> waiting_;
  unsigned threads_ = 0;
  /// Threads that are running nothing, new ones included.
  unsigned free_ = 0;
};

}  // namespace spoke
