// Inputs and checks for the problems. A problem holds its sizes and inputs, and turns a time and an output
// into a result, so that every implementation solves the same one and is checked in the same way.
#pragma once

#include "../harness.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#ifdef __CUDACC__
#define BENCH_ANYWHERE __host__ __device__
#else
#define BENCH_ANYWHERE
#endif

namespace bench {

using std::size_t;
using std::uint32_t;
using std::uint8_t;
using std::vector;

/// MurmurHash3's finaliser, as a counter-based random number generator.
BENCH_ANYWHERE inline uint32_t mix(uint32_t x) {
  x = (x ^ (x >> 16)) * 0x85ebca6bU;
  x = (x ^ (x >> 13)) * 0xc2b2ae35U;
  return x ^ (x >> 16);
}

/// Strictly between 0 and 1.
BENCH_ANYWHERE inline float uniform(uint32_t counter) {
  return (static_cast<float>(mix(counter) >> 9) + 0.5F) * 0x1p-23F;
}

/// From `low` up to, but without, `high`.
template <typename T>
vector<T> random_values(size_t count, double low, double high, uint32_t seed) {
  vector<T> values(count);
  for (size_t i = 0; i < count; ++i) values[i] = static_cast<T>(low + (high - low) * uniform(i + mix(seed)));
  return values;
}

inline bool close(double found, double expected, double tolerance = 1e-5) {
  return std::abs(found - expected) <= tolerance * std::max(1.0, std::abs(expected));
}

/// Tests every index below `count` if there are few; otherwise the two ends and a scattered sample.
template <typename Test>
bool holds(size_t count, Test test, size_t samples = 1 << 16) {
  for (size_t i = 0; i < std::min(count, samples); ++i) {
    if (!test(count <= samples ? i : mix(i) % count)) return false;
  }
  return test(count - 1);
}

}  // namespace bench
