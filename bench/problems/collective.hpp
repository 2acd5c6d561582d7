// Reductions, and work that a group or a sub-group does together.
#pragma once

#include "data.hpp"

#include <numeric>

namespace bench::problem {

inline constexpr int group_size = 256;

struct dot {
  size_t n = pick(1003, 1 << 23, 1 << 26);
  vector<double> a = random_values<double>(n, 0, 1, 1);
  vector<double> b = random_values<double>(n, 0, 1, 2);

  result judge(double seconds, const vector<double>& sum) const {
    return {seconds,
            {16.0 * n, 2.0 * n},
            close(sum[0], std::inner_product(a.begin(), a.end(), b.begin(), 0.0), 1e-9)};
  }
};

/// Integers that each work-group treats apart, one for each work-item.
struct segments {
  size_t n;
  size_t groups = n / group_size;
  vector<int> in = random_values<int>(n, -1000, 1000, 1);

  /// Whether `test(its inputs, its number)` holds for the groups.
  template <typename Test>
  bool each_holds(Test test) const {
    const auto is_right = [&](size_t group) {
      const int* first = &in[group * group_size];
      return test(vector<int>(first, first + group_size), group);
    };
    return holds(groups, is_right, 1024);
  }
};

/// Each group's sum, by halving in local memory.
struct tree_sum : segments {
  tree_sum() : segments{pick(512, 1 << 22, 1 << 26)} {}

  result judge(double seconds, const vector<int>& sums) const {
    return {seconds, {4.0 * (n + groups), 0}, each_holds([&](const vector<int>& part, size_t group) {
              return sums[group] == std::accumulate(part.begin(), part.end(), 0);
            })};
  }
};

/// Each group's running sums.
struct group_scan : segments {
  group_scan() : segments{pick(512, 1 << 22, 1 << 26)} {}

  result judge(double seconds, const vector<int>& out) const {
    return {seconds, {8.0 * n, 0}, each_holds([&](vector<int> part, size_t group) {
              std::partial_sum(part.begin(), part.end(), part.begin());
              return std::equal(part.begin(), part.end(), &out[group * group_size]);
            })};
  }
};

/// Each group's values in order, by a sorting network in local memory.
struct bitonic_sort : segments {
  bitonic_sort() : segments{pick(512, 1 << 18, 1 << 24)} {}

  result judge(double seconds, const vector<int>& out) const {
    return {seconds, {8.0 * n, 0}, each_holds([&](vector<int> part, size_t group) {
              std::sort(part.begin(), part.end());
              return std::equal(part.begin(), part.end(), &out[group * group_size]);
            })};
  }
};

/// The softmax of each row of a matrix, with a work-group for each row.
struct softmax {
  size_t rows = pick(3, 2048, 32768);
  int columns = pick(300, 2000, 2000);
  vector<float> in = random_values<float>(rows * columns, -4, 4, 1);

  result judge(double seconds, const vector<float>& out) const {
    const auto is_right = [&](size_t i) {
      const float* row = &in[i - i % columns];
      double ratio = 0;
      for (int k = 0; k < columns; ++k) ratio += std::exp(row[k] - in[i]);
      return close(out[i] * ratio, 1, 1e-4);
    };
    return {seconds, {8.0 * in.size(), 5.0 * in.size()}, holds(in.size(), is_right, 1024)};
  }
};

/// y = A x for a dense matrix, with a sub-group for each row.
struct sub_group_gemv {
  static constexpr int rows_per_group = 32;
  size_t rows = pick(64, 4096, 32768);
  int columns = pick(77, 4096, 2048);
  vector<float> a = random_values<float>(rows * columns, -1, 1, 1);
  vector<float> x = random_values<float>(columns, -1, 1, 2);

  result judge(double seconds, const vector<float>& y) const {
    const auto is_right = [&](size_t row) {
      return close(y[row], std::inner_product(x.begin(), x.end(), &a[row * columns], 0.0), 1e-3);
    };
    return {seconds, {4.0 * a.size(), 2.0 * a.size()}, holds(rows, is_right, 1024)};
  }
};

}  // namespace bench::problem
