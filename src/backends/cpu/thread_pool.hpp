// The CPU device's threads. Jobs run one after another, each spread over all the cores.
//
// There is a seat for each core. Workers hold all but one; the last is for whichever thread waits, so a
// launch and its wait hand nothing over and oversubscribe nothing. A stand-in takes that seat if nobody
// waits. Each seat starts on its own slice of a job, which keeps data in one core's cache and memory from job
// to job, and then steals from the others, so a job finishes even if some threads never get to run.
#pragma once

#include "backends/cpu/slices.hpp"
#include "support/topology.hpp"

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <deque>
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
  thread_pool(unsigned seats, bool binds);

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
  static constexpr std::size_t capacity = 1024;

  struct alignas(cache_line) queued_job {
    job work{};
    division shape;
    std::vector<std::byte> arguments;
    std::uint64_t number = 0;
    queued_job* next = this;
  };

  /// The low bits of the job's number tell whose shape it is.
  struct alignas(8) announcement {
    std::uint32_t job;
    division shape;
  };

  /// Lets threads sleep until something may have changed, at no cost to the notifier while none do.
  class alignas(cache_line) sleepers {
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
  void choose_places();
  void wake_children(unsigned seat, division shape);
  void serve(unsigned seat);
  void stand_in();
  /// Empty if a later job has started.
  std::optional<division> shape_of(std::uint64_t number) const;
  /// Returns when job `number` has no unclaimed chunks.
  void work_on(std::uint64_t number, unsigned seat);
  void work_in_team(std::uint64_t number, division shape, unsigned team, unsigned seat);
  /// The entry for the next job. The caller holds `submitting_`.
  queued_job& free_entry();
  void activate(const queued_job& queued);
  void retire(const queued_job& queued);

  const unsigned seats_;
  slices slices_;
  /// By seat.
  std::vector<sleepers> idle_workers_;
  std::atomic<bool> needs_places_;
  /// Null while workers run anywhere.
  std::atomic<const std::vector<processor_list>*> places_{nullptr};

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
  std::atomic<announcement> announced_{};
  const queued_job* active_entry_ = nullptr;
  alignas(cache_line) std::atomic<std::uint64_t> finished_{0};

  sleepers idle_stand_in_;
  sleepers waiters_;
};

}  // namespace spoke::backend::cpu
