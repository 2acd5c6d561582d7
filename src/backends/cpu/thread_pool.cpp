#include "backends/cpu/thread_pool.hpp"

#include "support/arithmetic.hpp"
#include "support/cores.hpp"
#include "support/error.hpp"
#include "support/spinning.hpp"

#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <chrono>
#include <climits>
#include <functional>
#include <thread>
#include <utility>

namespace spoke::backend::cpu {
namespace {

// Times are those of `cycles_now`.
/// Claiming a chunk and starting its loop costs about a hundredth of this.
constexpr std::uint64_t least_chunk_cycles = 6'000;
/// After this a spinning thread offers its core to others between looks, so that busy processes can share
/// one.
constexpr std::uint64_t spin_before_yield = 25'000;
/// Waking a sleeper takes about a tenth of this.
constexpr std::uint64_t spin_before_sleep = 1'000'000;

/// A thread waits this long for other teams to finish by themselves before it looks at their slices.
constexpr std::uint64_t spin_before_roaming = 10'000;

// Reading the topology takes milliseconds, so it waits for a job of this many units, or for this many jobs.
constexpr std::uint64_t units_worth_placing = 4096;
constexpr std::uint64_t jobs_worth_placing = 100;

constexpr std::chrono::milliseconds stand_in_period(2);
/// Private arrays live on the stack, once for each SIMD lane.
constexpr std::size_t stack_bytes = std::size_t{64} << 20;

/// Returns false if `ready` is still false after that many cycles.
template <typename Ready>
bool spin_until(Ready ready, std::uint64_t patience = spin_before_sleep) {
  for (const std::uint64_t start = cycles_now(); !ready();) {
    const std::uint64_t spent = cycles_now() - start;
    if (spent > patience) return false;
    if (spent > spin_before_yield) {
      sched_yield();
    } else {
      pause_briefly();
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

/// Every seat that has a grain to run gets as many chunks, which leaves nothing to steal when the work is
/// even.
division divide(const job& work, unsigned seats) {
  const std::uint64_t grains = divide_up(work.units, work.grain);
  const std::uint64_t used = std::clamp<std::uint64_t>(grains, 1, seats);
  const std::uint64_t worthwhile =
      work.cycles == 0 ? division::most_chunks : work.cycles / least_chunk_cycles / used + 1;
  return {static_cast<std::uint16_t>(used),
          static_cast<std::uint16_t>(std::clamp<std::uint64_t>(std::min(divide_up(grains, used), worthwhile),
                                                               1, division::most_chunks))};
}

/// A seat has the same part of the range, however finely that is cut.
std::uint64_t start_of(std::uint64_t chunk, const job& work, division shape) {
  const std::uint64_t grains = divide_up(work.units, work.grain);
  const std::uint64_t chunks = std::uint64_t{shape.seats} * shape.chunks;
  return std::min((grains / chunks * chunk + grains % chunks * chunk / chunks) * work.grain, work.units);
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

thread_pool::thread_pool(unsigned seats, bool binds)
    : seats_(seats), slices_(seats), idle_workers_(seats), needs_places_(binds && seats > 1) {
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
  slices_.abandon_job();
}

void thread_pool::choose_places() {
  std::vector<processor_list> places = place_threads(seats_, own_cores().processors, read_topology());
  if (places.empty()) return;
  // The program's own thread is left unbound, and the first seat is where it is now.
  const auto is_here = [here = sched_getcpu()](const processor_list& place) {
    return std::ranges::count(place, here) != 0;
  };
  std::ranges::rotate(places, std::ranges::find_if(places, is_here));
  places_.store(new std::vector(std::move(places)), std::memory_order_release);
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
  if (needs_places_.load(std::memory_order_relaxed) &&
      (work.units >= units_worth_placing || last_submitted() >= jobs_worth_placing) &&
      needs_places_.exchange(false))
    choose_places();
  const std::lock_guard lock(submitting_);
  if (!newest_) [[unlikely]]
    start_threads();
  const std::uint64_t number = submitted_.load(std::memory_order_relaxed) + 1;
  queued_job& queued = free_entry();
  queued.number = number;
  if (work.may_wait) last_waiting_job_ = number;
  queued.work = work;
  queued.shape = divide(work, seats_);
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
  const division shape = queued.shape;
  active_entry_ = &queued;
  announced_.store({static_cast<std::uint32_t>(number), shape}, std::memory_order_relaxed);
  active_.store(number);
  wake_children(0, shape);
}

void thread_pool::wake_children(unsigned seat, division shape) {
  // A job's only chunk may be started by a thread that does not wait for it.
  const unsigned end = std::min({(seat + 1) * fan_out + 1, std::max<unsigned>(shape.seats, 2), seats_});
  for (unsigned child = seat * fan_out + 1; child < end; ++child) idle_workers_[child].wake();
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

std::optional<division> thread_pool::shape_of(std::uint64_t number) const {
  const announcement latest = announced_.load(std::memory_order_relaxed);
  return latest.job == static_cast<std::uint32_t>(number) ? std::optional(latest.shape) : std::nullopt;
}

void thread_pool::work_on(std::uint64_t number, unsigned seat) {
  const std::optional<division> shape = shape_of(number);
  if (!shape) return;
  const unsigned teams = divide_up(shape->seats, fan_out);
  const unsigned own = seat / fan_out;
  if (own >= teams) return;
  work_in_team(number, *shape, own, seat);
  const auto is_over = [&] { return has_finished(number); };
  if (teams == 1 || spin_until(is_over, spin_before_roaming)) return;
  // The nearest first, whose memory is most likely this seat's own.
  for (unsigned flips = 1; flips < std::bit_ceil(teams) && !is_over(); ++flips) {
    if ((own ^ flips) < teams) work_in_team(number, *shape, own ^ flips, seat);
  }
}

void thread_pool::work_in_team(std::uint64_t number, division shape, unsigned team, unsigned seat) {
  // The job cannot retire while this thread holds chunks, so its entry is safe to read only after a claim.
  const queued_job* queued = nullptr;
  unsigned chunks_run = 0;
  std::uint64_t start = 0;
  for (unsigned flips = 0; flips < fan_out; ++flips) {
    const unsigned slice = team * fan_out + (seat % fan_out ^ flips);
    if (slice >= shape.seats) continue;
    while (const auto run = slices_.claim(number, shape, slice, slice == seat)) {
      if (!queued) std::tie(queued, start) = std::pair(active_entry_, cycles_now());
      const std::uint64_t first = std::uint64_t{slice} * shape.chunks + run->first;
      const std::uint64_t begin = start_of(first, queued->work, shape);
      const std::uint64_t end = start_of(first + run->count, queued->work, shape);
      if (begin < end) queued->work.run(queued->arguments.data(), begin, end);
      chunks_run += run->count;
    }
  }
  if (!queued) return;

  const std::optional<std::uint64_t> cycles = slices_.finish(shape, team, chunks_run, cycles_now() - start);
  if (!cycles) return;
  if (auto* const measure = queued->work.cycles_per_unit)
    measure->store(static_cast<float>(*cycles) / static_cast<float>(queued->work.units),
                   std::memory_order_relaxed);
  retire(*queued);
}

void thread_pool::serve(unsigned seat) {
  bool is_bound = false;
  for (std::uint64_t seen = 0;;) {
    const auto has_news = [&] { return active_.load() != seen; };
    if (!spin_until(has_news)) idle_workers_[seat].sleep_unless(has_news);
    seen = active_.load();
    if (const std::optional<division> shape = shape_of(seen)) wake_children(seat, *shape);
    if (const auto* places = places_.load(std::memory_order_acquire);
        places && !std::exchange(is_bound, true))
      bind_this_thread((*places)[seat]);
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
