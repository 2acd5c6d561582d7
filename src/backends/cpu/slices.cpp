#include "backends/cpu/slices.hpp"

#include "support/arithmetic.hpp"

#include <algorithm>

namespace spoke::backend::cpu {
namespace {

/// Enough for the chunks of 8,192 seats.
constexpr unsigned count_bits = 21;

}  // namespace

slices::slices(unsigned seats) : unclaimed_(seats), tallies_(seats) {}

std::optional<slices::chunk_run> slices::claim(std::uint64_t job, division shape, unsigned slice,
                                               bool is_owner) {
  std::atomic<std::uint64_t>& state = unclaimed_[slice].value;
  for (std::uint64_t seen = state.load(std::memory_order_relaxed); seen >> 16 <= job;) {
    const std::uint64_t left = seen >> 16 == job ? seen : job << 16 | shape.chunks << 8;
    const unsigned first = left & 0xff;
    const unsigned end = left >> 8 & 0xff;
    if (first == end) break;
    // Shrinking claims balance uneven work with few atomic operations.
    const unsigned count = divide_up(end - first, 6);
    if (state.compare_exchange_weak(seen, is_owner ? left + count : left - (count << 8),
                                    std::memory_order_relaxed))
      return chunk_run{is_owner ? first : end - count, count};
  }
  return std::nullopt;
}

std::optional<std::uint64_t> slices::finish(division shape, unsigned team, unsigned chunks,
                                            std::uint64_t cycles) {
  std::uint64_t added = cycles << count_bits | chunks;
  word* level = tallies_.data();
  for (unsigned node = team, span = fan_out;; node /= fan_out, span *= fan_out) {
    const std::uint64_t expected = std::uint64_t{std::min(span, shape.seats - node * span)} * shape.chunks;
    added += level[node].value.fetch_add(added, std::memory_order_acq_rel);
    if (added % (1U << count_bits) != expected) return std::nullopt;
    level[node].value.store(0, std::memory_order_relaxed);
    if (span >= shape.seats) return added >> count_bits;
    level += divide_up(shape.seats, span);
  }
}

void slices::abandon_job() {
  for (word& tally : tallies_) tally.value = 0;
}

}  // namespace spoke::backend::cpu
