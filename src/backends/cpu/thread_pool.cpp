#include "backends/cpu/thread_pool.hpp"

#include "support/arithmetic.hpp"
#include "support/cores.hpp"
#include "support/error.hpp"

#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <climits>
#include <functional>
#include <thread>
#include <utility>

namespace spoke::backend::cpu {
namespace {

// Times are in cycles of the time-stamp counter, of which there are 2 or 3 in a nanosecond.
/// Claiming a chunk and starting its loop costs about a hundredth of this.
constexpr std::uint64_t least_chunk_cycles = 6'000;
/// After this a spinning thread offers its core to others between looks, so that busy processes can share
/// one.
constexpr std::uint64_t spin_before_yield = 25'000;
/// Waking a sleeper takes about a tenth of this.
constexpr std::uint64_t spin_before_sleep = 1'000'000;

constexpr std::uint64_t most_chunks_per_seat = 128;
constexpr std::uint64_t chunk_mask = 0xffff;
constexpr std::chrono::milliseconds stand_in_period(2);
/// Private arrays live on the stack, once for each SIMD lane.
constexpr std::size_t stack_bytes = std::size_t{64} << 20;

std::uint64_t cycles_now() { return __builtin_readcyclecounter(); }

/// Returns false if `ready` is still false when it is time to sleep.
template <typename Ready>
bool spin_until(Ready ready) {
  for (const std::uint64_t start = cycles_now(); !ready();) {
    const std::uint64_t spent = cycles_now() - start;
    if (spent > spin_before_sleep) return false;
    if (spent > spin_before_yield) {
      sched_yield();
    } else {
      __builtin_ia32_pause();
    }
  }
  return true;
}

/// std::thread cannot choose its stack size. Jobs are stolen from a thread that fails to start.
void start_thread(std::function<void()> body) {
  using function = std::function<void()>;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_bytes);
  keep_to_own_cores(attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  const auto enter = [](void* argument) -> void* {
    pthread_setname_np(pthread_self(), "spoke-cpu");
    (*std::unique_ptr<function>(static_cast<function*>(argument)))();
    return nullptr;
  };
  pthread_t thread;
  auto* const argument = new function(std::move(body));
  if (const int error = pthread_create(&thread, &attributes, enter, argument)) {
    delete argument;
    warn("the CPU device runs with one thread fewer: " + std::generic_category().message(error));
  }
  pthread_attr_destroy(&attributes);
}

}  // namespace

template <typename Ready>
void thread_pool::sleepers::sleep_unless(Ready ready) {
  const std::uint32_t seen = wakings_.load();
  occupied_.store(true);
  if (!ready()) syscall(SYS_futex, &wakings_, FUTEX_WAIT_PRIVATE, seen, nullptr, nullptr, 0);
}

void thread_pool::sleepers::wake() {
  if (!occupied_.load() || !occupied_.exchange(false)) return;
  ++wakings_;
  syscall(SYS_futex, &wakings_, FUTEX_WAKE_PRIVATE, INT_MAX, nullptr, nullptr, 0);
}

thread_pool::thread_pool(unsigned seats) : seats_(seats), slices_(new slice[seats]) {
  // A forked child has none of the threads that hold its parent's jobs.
  static std::vector<thread_pool*>& pools = *new std::vector<thread_pool*>;
  if (pools.empty()) {
    pthread_atfork(nullptr, nullptr, [] {
      for (thread_pool* pool : pools) pool->forget_jobs();
    });
  }
  pools.push_back(this);
}

void thread_pool::forget_jobs() {
  finished_ = submitted_.load();
  outstanding_ = 0;
  waiter_seated_ = false;
  for (unsigned seat = 0; seat < seats_; ++seat) slices_[seat].chunks = unclaimed{};
}

void thread_pool::start_threads() {
  newest_ = &entries_.emplace_back();
  for (unsigned seat = 1; seat < seats_; ++seat) start_thread([this, seat] { serve(seat); });
  start_thread([this] { stand_in(); });
}

thread_pool::queued_job& thread_pool::free_entry() {
  // Whoever retires a job reads its entry until the next one starts.
  const std::uint64_t needed = newest_->next->number + 1;
  if (!has_finished(needed) && entries_.size() >= capacity && has_finished(last_waiting_job_))
    finish(needed + capacity / 2);
  if (!has_finished(needed)) {
    queued_job& added = entries_.emplace_back();
    added.next = std::exchange(newest_->next, &added);
  }
  return *(newest_ = newest_->next);
}

std::uint64_t thread_pool::submit(const job& work, std::span<const std::byte> head,
                                  std::span<const std::byte> tail) {
  const std::lock_guard lock(submitting_);
  if (!newest_) [[unlikely]]
    start_threads();
  const std::uint64_t number = submitted_.load(std::memory_order_relaxed) + 1;
  queued_job& queued = free_entry();
  queued.number = number;
  if (work.may_wait) last_waiting_job_ = number;
  queued.work = work;
  const std::uint64_t most_chunks = std::min(most_chunks_per_seat * seats_, chunk_mask);
  // An equal number for each seat leaves nothing to steal when the work is even.
  const std::uint64_t worthwhile =
      work.cycles == 0 ? most_chunks : round_up(work.cycles / least_chunk_cycles + 1, seats_);
  queued.chunk_units = round_up(divide_up(work.units, std::min(worthwhile, most_chunks)), work.grain);
  queued.chunks = divide_up(work.units, queued.chunk_units);
  queued.arguments.resize(head.size() + tail.size());
  std::ranges::copy(tail, std::ranges::copy(head, queued.arguments.begin()).out);

  if (!work.is_short()) last_long_job_.store(number, std::memory_order_relaxed);
  submitted_.store(number, std::memory_order_release);
  if (outstanding_++ == 0) {
    activate(queued);
    idle_stand_in_.wake();
  }
  return number;
}

void thread_pool::activate(const queued_job& queued) {
  const std::uint64_t number = queued.number;
  const std::uint32_t chunks = queued.chunks;
  active_entry_ = &queued;
  tally_.store(chunks, std::memory_order_relaxed);
  for (unsigned seat = 0; seat < seats_; ++seat) {
    const auto boundary = [&](unsigned s) {
      return static_cast<std::uint16_t>(divide_up(std::uint64_t{chunks} * s, seats_));
    };
    slices_[seat].chunks.store({static_cast<std::uint32_t>(number), boundary(seat), boundary(seat + 1)},
                               std::memory_order_release);
  }
  active_.store(number);
  idle_workers_.wake();
}

void thread_pool::retire(const queued_job& queued) {
  const queued_job* entry = &queued;
  finished_.store(entry->number);
  while (outstanding_-- > 1) {
    entry = entry->next;
    if (!entry->work.is_trivial()) {
      activate(*entry);
      break;
    }
    entry->work.run(entry->arguments.data(), 0, entry->work.units);
    finished_.store(entry->number);
  }
  waiters_.wake();
}

void thread_pool::work_on(std::uint64_t number, unsigned seat) {
  // The job cannot retire while this thread holds chunks, so its entry is safe to read only after a claim.
  const queued_job* queued = nullptr;
  std::uint64_t chunks_run = 0;
  std::uint64_t start = 0;
  for (unsigned step = 0; step < seats_; ++step) {
    std::atomic<unclaimed>& source = slices_[(seat + step) % seats_].chunks;
    unclaimed left = source.load(std::memory_order_relaxed);
    while (left.job == static_cast<std::uint32_t>(number) && left.first < left.last) {
      // Shrinking claims balance uneven work with few atomic operations. Thieves take from the far end.
      const std::uint16_t count = divide_up(left.last - left.first, 6);
      unclaimed rest = left;
      const std::uint64_t first =
          step == 0 ? std::exchange(rest.first, left.first + count) : rest.last -= count;
      if (!source.compare_exchange_weak(left, rest, std::memory_order_acquire, std::memory_order_relaxed))
        continue;
      if (chunks_run == 0) std::tie(queued, start) = std::pair(active_entry_, cycles_now());
      queued->work.run(queued->arguments.data(), first * queued->chunk_units,
                       std::min((first + count) * queued->chunk_units, queued->work.units));
      chunks_run += count;
      left = rest;
    }
  }
  if (chunks_run == 0) return;

  const std::uint64_t change = ((cycles_now() - start) << 16) - chunks_run;
  const std::uint64_t tally = tally_.fetch_add(change, std::memory_order_acq_rel) + change;
  if ((tally & chunk_mask) != 0) return;
  if (auto* const measure = queued->work.cycles_per_unit) {
    measure->store(static_cast<float>(tally >> 16) / static_cast<float>(queued->work.units),
                   std::memory_order_relaxed);
  }
  retire(*queued);
}

void thread_pool::serve(unsigned seat) {
  for (std::uint64_t seen = 0;;) {
    const auto has_news = [&] { return active_.load() != seen; };
    if (!spin_until(has_news)) idle_workers_.sleep_unless(has_news);
    seen = active_.load();
    work_on(seen, seat);
  }
}

void thread_pool::stand_in() {
  for (;;) {
    const std::uint64_t before = last_submitted();
    std::this_thread::sleep_for(stand_in_period);
    // A thread that is still submitting has the core, and will probably wait soon.
    if (last_submitted() != before) continue;
    idle_stand_in_.sleep_unless([this] { return outstanding_.load() != 0; });
    while (last_submitted() == before && outstanding_.load() != 0 && !waiter_seated_.load()) {
      const std::uint64_t seen = active_.load();
      work_on(seen, 0);
      if (!spin_until([&] { return active_.load() != seen || outstanding_.load() == 0; })) break;
    }
  }
}

void thread_pool::finish(std::uint64_t number) {
  const auto done = [&] { return finished_.load() >= number; };
  while (!done()) {
    if (waiter_seated_.exchange(true, std::memory_order_acquire)) {
      waiters_.sleep_unless([&] { return done() || !waiter_seated_.load(); });
      continue;
    }
    do {
      const std::uint64_t seen = active_.load();
      // A later job may be waiting for this thread.
      if (seen <= number) work_on(seen, 0);
      const auto has_news = [&] { return done() || active_.load() != seen; };
      if (!spin_until(has_news)) waiters_.sleep_unless(has_news);
    } while (!done());
    // Another waiter takes the seat, which would otherwise stay empty until the stand-in noticed.
    waiter_seated_.store(false);
    waiters_.wake();
  }
}

}  // namespace spoke::backend::cpu
