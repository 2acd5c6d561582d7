// Probes of what the device can do at best, and what the overhead measurements share.
#pragma once

#include "data.hpp"

namespace bench::problem {

inline constexpr size_t allocation_bytes = 1 << 20;
inline constexpr size_t chain_elements = 64;

/// Every link of a chain of launches adds 1 to each element.
inline result judge_chain(double seconds, const vector<int>& counts, int links) {
  return {seconds, {}, counts == vector<int>(chain_elements, links)};
}

struct alignas(16) quad {
  float x, y, z, w;
};

/// Adds 1 to an array in place, so that a cache fetches no line only to overwrite it.
struct bandwidth {
  size_t n = pick(101, 1 << 24, 1 << 25);

  result judge(double seconds, const vector<quad>& data, int passes) const {
    return {seconds, {32.0 * n, 4.0 * n}, holds(n, [&](size_t i) {
              return data[i].x == passes && data[i].w == passes;
            })};
  }
};

/// Enough independent chains of single-precision fused multiply-adds to hide their latency.
struct arithmetic {
  static constexpr int chains = 12;
  int steps = pick(40, 2048, 2048);
  size_t n = pick(101, 1 << 14, 1 << 21);
  /// Each chain repeats x = x * half + 1, which tends to 2.
  float half = 0.5F;

  result judge(double seconds, const vector<float>& sums) const {
    return {seconds, {4.0 * n, 2.0 * chains * steps * n}, holds(n, [&](size_t i) {
              return close(sums[i], 2 * chains);
            })};
  }
};

BENCH_ANYWHERE inline float run_chains(float start, float half, int steps) {
  float x[arithmetic::chains];
  for (float& chain : x) chain = start++;
  for (int step = 0; step < steps; ++step) {
#pragma unroll
    for (float& chain : x) chain = fmaf(chain, half, 1);
  }
  float sum = 0;
  for (const float chain : x) sum += chain;
  return sum;
}

}  // namespace bench::problem
