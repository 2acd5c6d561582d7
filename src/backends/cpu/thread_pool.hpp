// The CPU device's threads. Jobs run one after another, each spread over all the cores.
//
// There is a seat for each core. Workers hold all but one; the last is for whichever thread waits, so a
// launch and its wait hand nothing over and oversubscribe nothing. A stand-in takes that seat if nobody
// waits. Each seat starts on its own slice of a job, which keeps data in one core's cache from job to job,
// and then steals from the others, so a job finishes even if some threads never get to run.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

namespace spoke::backend::cpu {

/// A loop whose units can run in any order and on any thread.
struct job {
  /// Runs the units from `begin` up to `end`. It must not throw or use the pool.
  void (*run)(const std::byte* arguments, std::uint64_t begin, std::uint64_t end);
  std::uint64_t units;
  /// A range starts at a multiple of this.
  std::uint64_t grain = 1;
  /// A guess at the time on one core, in cycles; 0 if there is none.
  std::uint64_t cycles = 0;
  /// If set, it receives the cycles that a unit took.
  std::atomic<float>* cycles_per_unit = nullptr;
  /// Whether it may wait for its submitter, who then must neither run it nor wait for it unasked.
  bool may_wait = false;

  /// About twice what it costs to share a job and collect it again.
  static constexpr std::uint64_t short_cycles = 4'000;
  bool is_short() const { return cycles != 0 && cycles < short_cycles && !may_wait; }
  /// Such as a timestamp, which the thread that ends the job before runs without telling the others.
  bool is_trivial() const { return cycles == 1 && !cycles_per_unit; }
};

/// Any thread may call. It must never be destroyed.
class thread_pool {
public:
  /// Threads start with the first job.
  explicit thread_pool(unsigned seats);

  /// Copies the arguments, which are `head` followed by `tail`. Jobs are numbered from 1.
  std::uint64_t submit(const job& work, std::span<const std::byte> head, std::span<const std::byte> tail);

  bool has_finished(std::uint64_t number) const {
    return finished_.load(std::memory_order_acquire) >= number;
  }
  /// Works on jobs until that one has finished.
  void finish(std::uint64_t number);
  std::uint64_t last_submitted() const { return submitted_.load(std::memory_order_acquire); }
  std::uint64_t last_long_job() const { return last_long_job_.load(std::memory_order_relaxed); }

private:
  static constexpr std::size_t cache_line = 64;
  static constexpr std::size_t capacity = 1024;

  struct alignas(cache_line) queued_job {
    job work{};
    std::uint64_t chunk_units = 0;
    std::uint32_t chunks = 0;
    std::vector<std::byte> arguments;
    std::uint64_t number = 0;
    queued_job* next = this;
  };

  /// The chunks of a slice that nobody has claimed. The job's number makes a late claim fail.
  struct alignas(8) unclaimed {
    std::uint32_t job;
    std::uint16_t first;
    std::uint16_t last;
  };
  struct alignas(cache_line) slice {
    std::atomic<unclaimed> chunks{};
  };

  /// Lets threads sleep until something may have changed, at no cost to the notifier while none do.
  class sleepers {
  public:
    template <typename Ready>
    void sleep_unless(Ready ready);
    void wake();

  private:
    std::atomic<std::uint32_t> wakings_{0};
    std::atomic<bool> occupied_{false};
  };

  void start_threads();
  void forget_jobs();
  void serve(unsigned seat);
  void stand_in();
  /// Returns when job `number` has no unclaimed chunks.
  void work_on(std::uint64_t number, unsigned seat);
  /// The entry for the next job. The caller holds `submitting_`.
  queued_job& free_entry();
  void activate(const queued_job& queued);
  void retire(const queued_job& queued);

  const unsigned seats_;
  const std::unique_ptr<slice[]> slices_;

  /// Held by submitters only.
  alignas(cache_line) std::mutex submitting_;
  /// Linked in a ring, in the order of their jobs.
  std::deque<queued_job> entries_;
  queued_job* newest_ = nullptr;
  std::uint64_t last_waiting_job_ = 0;
  std::atomic<std::uint64_t> submitted_{0};
  std::atomic<std::uint64_t> last_long_job_{0};
  /// Jobs submitted and not retired. Whoever raises it from 0, or lowers it but not to 0, activates the next.
  std::atomic<std::uint64_t> outstanding_{0};
  std::atomic<bool> waiter_seated_{false};

  alignas(cache_line) std::atomic<std::uint64_t> active_{0};
  const queued_job* active_entry_ = nullptr;
  alignas(cache_line) std::atomic<std::uint64_t> finished_{0};
  /// Of the active job: the chunks not yet run in the low 16 bits, and the cycles spent above them.
  alignas(cache_line) std::atomic<std::uint64_t> tally_{0};

  alignas(cache_line) sleepers idle_workers_;
  sleepers idle_stand_in_;
  sleepers waiters_;
};

}  // namespace spoke::backend::cpu
