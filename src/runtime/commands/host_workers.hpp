#pragma once

#include <sys/types.h>

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <vector>

namespace spoke {

/// Threads for work that may block: host tasks, and waits for another backend. One starts whenever all are
/// busy, so that a blocked task does not hold up an unrelated one. There is one, which is never destroyed.
class host_workers {
public:
  static constexpr unsigned max_threads = 256;

  host_workers();

  /// `work` must not throw.
  void post(std::function<void()> work);

  /// How many pieces of work have been posted and have not ended.
  std::ptrdiff_t unfinished();
  /// Whether every other thread with work is asleep until another wakes it, as the system sees it just now.
  bool are_asleep();
  static bool is_own_thread();

private:
  struct after_fork {};
  explicit host_workers(after_fork) {}

  /// Starts a thread if work is waiting and all are busy. The caller holds the mutex.
  void keep_one_free();
  void serve();

  std::mutex mutex_;
  std::condition_variable posted_;
  std::deque<std::function<void()>> waiting_;
  /// The threads that are running something.
  std::vector<pid_t> busy_;
  unsigned threads_ = 0;
  /// Threads that are running nothing, new ones included.
  unsigned free_ = 0;
};

}  // namespace spoke
