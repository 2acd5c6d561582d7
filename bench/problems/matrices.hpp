// Work for tensor cores.
#pragma once

#include "data.hpp"

namespace bench::problem {

/// c = a b in floats, from halves that are stored by rows. A work-group makes a block of c, from slabs of a
/// and b in local memory, and each of its four sub-groups makes a quarter.
struct half_product {
  static constexpr int tile = 16;
  static constexpr int tiles = 2;
  static constexpr int block = 2 * tiles * tile;
  static constexpr int slab = 32;
  /// Each row in local memory is longer by this many halves, so that rows use different banks.
  static constexpr int skew = 8;
  int n = pick(block, 512, 4096);
  vector<float> a = eighths(1);
  vector<float> b = eighths(2);

  vector<float> eighths(uint32_t seed) const {
    vector<float> values = random_values<float>(size_t(n) * n, -8, 8, seed);
    for (float& value : values) value = std::round(value) / 8;
    return values;
  }

  result judge(double seconds, const vector<float>& c) const {
    const auto is_right = [&](size_t i) {
      float sum = 0;
      for (size_t k = 0; k < size_t(n); ++k) sum += a[i / n * n + k] * b[k * n + i % n];
      return c[i] == sum;
    };
    return {seconds, {}, holds(c.size(), is_right, 4096)};
  }
};

}  // namespace bench::problem
