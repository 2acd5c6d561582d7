#include "backends/cpu/stream.hpp"

#include "backends/cpu/kernel.hpp"
#include "support/clock.hpp"
#include "support/fill.hpp"
#include "support/spinning.hpp"

#include <algorithm>
#include <cstring>

namespace spoke::backend::cpu {
namespace {

constexpr std::size_t bytes_copied_per_cycle = 8;
constexpr std::size_t page_bytes = 4096;

template <typename T>
std::span<const std::byte> bytes_of(const T& value) {
  return std::as_bytes(std::span(&value, 1));
}

/// A unit is a byte, counted along the rows.
void copy_bytes(const std::byte* arguments, std::uint64_t begin, std::uint64_t end) {
  const auto& copy = *reinterpret_cast<const copy_command*>(arguments);
  while (begin < end) {
    const auto [to, from] = row_of(copy, begin / copy.row_bytes);
    const std::size_t column = begin % copy.row_bytes;
    const std::size_t bytes = std::min(copy.row_bytes - column, end - begin);
    std::memcpy(to + column, from + column, bytes);
    begin += bytes;
  }
}

/// A unit is one copy of the pattern, which follows the command.
void fill_elements(const std::byte* arguments, std::uint64_t begin, std::uint64_t end) {
  const auto& fill = *reinterpret_cast<const fill_command*>(arguments);
  fill_with(static_cast<std::byte*>(fill.to) + begin * fill.pattern_bytes, end - begin,
            {arguments + sizeof fill, fill.pattern_bytes});
}

class marker final : public backend::marker {
public:
  marker(thread_pool& pool, bool timed)
      : pool_(pool), time_(timed ? std::make_shared<std::uint64_t>() : nullptr) {}

  bool reached() override { return pool_.has_finished(last_job); }
  void wait() override { pool_.finish(last_job); }
  std::uint64_t timestamp() override { return *time_; }

  /// The job may outlive the marker, so it owns a share of the time.
  using time_share = std::shared_ptr<std::uint64_t>;
  time_share* share_time() const { return new time_share(time_); }
  static void stamp(const std::byte* arguments, std::uint64_t /*begin*/, std::uint64_t /*end*/) {
    const std::unique_ptr<time_share> time(*reinterpret_cast<time_share* const*>(arguments));
    **time = now_ns();
  }

  std::uint64_t last_job = 0;

private:
  thread_pool& pool_;
  const time_share time_;
};

class stream final : public backend::stream {
public:
  explicit stream(thread_pool& pool) : pool_(pool) {}

  void run(const launch& request) override {
    auto& code = static_cast<cpu::kernel&>(request.kernel);
    add(code.job_for(request), bytes_of(cpu::kernel::call{&code, request.parameters}), request.closure);
  }

  void run(const copy_command& copy) override {
    const std::size_t bytes = copy.row_bytes * copy.rows * copy.slices;
    add({copy_bytes, bytes, page_bytes, bytes / bytes_copied_per_cycle + 1}, bytes_of(copy), {});
  }

  void run(const fill_command& fill) override {
    add({fill_elements, fill.count, 64, fill.count * fill.pattern_bytes / bytes_copied_per_cycle + 1},
        bytes_of(fill), {static_cast<const std::byte*>(fill.pattern), fill.pattern_bytes});
  }

  void run(const prefetch_command&) override {}

  std::unique_ptr<backend::marker> record(bool timed) override {
    auto point = std::make_unique<marker>(pool_, timed);
    if (timed) {
      // Stamped at once, a start would count the time spent behind other streams' jobs as this one's.
      last_job_.store(pool_.last_submitted(), std::memory_order_release);
      add({marker::stamp, 1, 1, 1}, bytes_of(point->share_time()), {});
    }
    point->last_job = last_job_.load(std::memory_order_relaxed);
    return point;
  }

  void follow(backend::marker& point) override {
    last_job_ = std::max(last_job_.load(), static_cast<marker&>(point).last_job);
  }

  void synchronize() override { pool_.finish(last_job_.load(std::memory_order_acquire)); }

private:
  void add(const job& work, std::span<const std::byte> head, std::span<const std::byte> tail) {
    alignas(16) std::byte arguments[1024];
    const bool is_short = work.is_short() && head.size() + tail.size() <= sizeof arguments;
    if (is_short) catch_up();
    if (!is_short || !pool_.has_finished(last_job_.load(std::memory_order_relaxed))) {
      last_job_.store(pool_.submit(work, head, tail), std::memory_order_release);
      return;
    }
    std::ranges::copy(tail, std::ranges::copy(head, arguments).out);
    // Reading the counter costs as much as a short kernel, so most runs are not measured.
    const bool measured =
        work.cycles_per_unit && (++short_runs_ % 7 == 0 || work.cycles > job::short_cycles / 8);
    const std::uint64_t start = measured ? cycles_now() : 0;
    work.run(arguments, 0, work.units);
    if (!measured) return;
    work.cycles_per_unit->store(static_cast<float>(cycles_now() - start + 2) / static_cast<float>(work.units),
                                std::memory_order_relaxed);
  }

  /// A run of short commands that has once been queued would never find its stream idle again, and queueing
  /// costs more than running them. So the caller finishes a backlog that is known to be short.
  void catch_up() {
    const std::uint64_t last = last_job_.load(std::memory_order_relaxed);
    if (!pool_.has_finished(last) && pool_.has_finished(pool_.last_long_job())) pool_.finish(last);
  }

  thread_pool& pool_;
  std::atomic<std::uint64_t> last_job_{0};
  unsigned short_runs_ = 0;
};

}  // namespace

std::unique_ptr<backend::stream> make_stream(thread_pool& pool) { return std::make_unique<stream>(pool); }

}  // namespace spoke::backend::cpu
