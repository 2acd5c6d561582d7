#include "backends/cuda/trial.hpp"

#include "support/clock.hpp"
#include "support/environment.hpp"

#include <algorithm>

namespace spoke::backend::cuda {
namespace {

/// The plain entry must win by more than the noise of one measurement.
constexpr double margin = 1.03;

/// A host that runs ahead could submit all its launches before the answer came. So once the GPU has some
/// more to go on with, the host waits for it, but only once and briefly.
constexpr unsigned launches_before_waiting = 2;
constexpr std::uint64_t longest_wait_ns = 5'000'000;

}  // namespace

trial::verdict trial::first_verdict() {
  const std::string_view wanted =
      environment::choice("SPOKE_CUDA_COARSEN", {"timed", "always", "never"}, "timed");
  return wanted == "timed" ? verdict::open : wanted == "always" ? verdict::coarse : verdict::plain;
}

void trial::judge() {
  const std::uint64_t deadline =
      now_ns() + (unjudged_launches_++ == launches_before_waiting ? longest_wait_ns : 0);
  while (!cuEventQuery.succeeds_unless(status::not_ready, heats_.back().end.get())) {
    if (now_ns() >= deadline) return;
  }
  std::array<double, std::tuple_size_v<decltype(heats_)>> cost{};
  for (std::size_t i = 0; i < heats_.size(); ++i) {
    float milliseconds = 0;
    if (!cuEventElapsedTime.succeeds_unless(status::not_ready, &milliseconds, heats_[i].start.get(),
                                            heats_[i].end.get()))
      return;
    cost[i] = static_cast<double>(milliseconds) / static_cast<double>(heats_[i].size);
  }
  verdict_ =
      std::min(cost[1], cost[3]) * margin < std::min(cost[0], cost[2]) ? verdict::plain : verdict::coarse;
}

}  // namespace spoke::backend::cuda
