#include "backends/cuda/trial.hpp"

#include "support/environment.hpp"

#include <algorithm>

namespace spoke::backend::cuda {
namespace {

/// The plain entry must win by more than the noise of one measurement.
constexpr double margin = 1.03;

}  // namespace

trial::verdict trial::first_verdict() {
  const std::string_view wanted =
      environment::choice("SPOKE_CUDA_COARSEN", {"timed", "always", "never"}, "timed");
  return wanted == "timed" ? verdict::open : wanted == "always" ? verdict::coarse : verdict::plain;
}

void trial::judge() {
  std::array<double, std::tuple_size_v<decltype(heats_)>> cost{};
  for (std::size_t i = 0; i < heats_.size(); ++i) {
    float milliseconds = 0;
    if (!cuEventElapsedTime.succeeds_unless(status::not_ready, &milliseconds, heats_[i].start.get(),
                                            heats_[i].end.get()))
      return;
    cost[i] = static_cast<double>(milliseconds) / static_cast<double>(heats_[i].size);
  }
  verdict_ =
      cost[plain_heat] * margin < std::min(cost.front(), cost.back()) ? verdict::plain : verdict::coarse;
}

}  // namespace spoke::backend::cuda
