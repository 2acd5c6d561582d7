// Kernels that a program runs in the same order many times.
#pragma once

#include "data.hpp"

namespace bench::problem {

/// Each kernel rotates one array into another and adds 1, so no two can be fused.
struct small_kernels {
  static constexpr int kernels = 100;
  static constexpr int n = 256;

  static result judge(double seconds, const vector<int>& counts, int runs) {
    return {seconds, {}, counts == vector<int>(n, kernels * runs)};
  }
};

/// t = 2 x; t += y; t *= t; t = min(t, 4); z = t + 1.
struct element_chain {
  size_t n = pick(101, 1 << 23, 1 << 26);
  vector<float> x = random_values<float>(n, -1, 1, 1);
  vector<float> y = random_values<float>(n, -1, 1, 2);

  result judge(double seconds, const vector<float>& z) const {
    return {seconds, {}, holds(n, [&](size_t i) {
              const float sum = 2 * x[i] + y[i];
              return close(z[i], std::min(sum * sum, 4.0F) + 1);
            })};
  }
};

}  // namespace bench::problem
