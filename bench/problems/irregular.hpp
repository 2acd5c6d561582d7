// Gathers and atomics.
#pragma once

#include "data.hpp"

namespace bench::problem {

/// For each key, the position of the first entry of a sorted table that is not less.
struct binary_search {
  int entries = pick(300, 1'000'000, 1'000'000);
  size_t n = pick(1003, 1 << 19, 1 << 24);
  vector<int> table = random_values<int>(entries, 0, 3, 1);
  vector<int> keys = random_values<int>(n, 0, 3.0 * entries, 2);

  binary_search() {
    for (int i = 0; i < entries; ++i) table[i] += 3 * i;
  }

  result judge(double seconds, const vector<int>& found) const {
    return {seconds, {8.0 * n + 4.0 * entries, 0}, holds(n, [&](size_t i) {
              return found[i] == std::lower_bound(table.begin(), table.end(), keys[i]) - table.begin();
            })};
  }
};

/// y = A x, where A has compressed rows of 4 to 28 entries, scattered in a band.
struct spmv {
  size_t n = pick(211, 1 << 19, 1 << 21);
  vector<int> row_start{0};
  vector<int> columns;
  vector<float> values;
  vector<float> x = random_values<float>(n, -1, 1, 1);

  spmv() {
    for (size_t row = 0; row < n; ++row) {
      size_t column = row;
      for (uint32_t left = 4 + mix(row) % 25; left > 0; --left) {
        column += 1 + mix(columns.size()) % 256;
        columns.push_back(column % n);
      }
      row_start.push_back(columns.size());
    }
    values = random_values<float>(columns.size(), -1, 1, 2);
  }

  result judge(double seconds, const vector<float>& y) const {
    return {seconds, {8.0 * values.size() + 12.0 * n, 2.0 * values.size()}, holds(n, [&](size_t row) {
              double sum = 0;
              for (int k = row_start[row]; k < row_start[row + 1]; ++k) sum += values[k] * x[columns[k]];
              return close(y[row], sum);
            })};
  }
};

/// Each work-group counts its share in local memory, then adds its counts to the global ones.
struct histogram {
  static constexpr int bins = 256;
  static constexpr int group_size = 256;
  size_t n = pick(2003, 1 << 23, 1 << 26);
  size_t groups = pick(2, 512, 4096);
  vector<uint32_t> samples = random_values<uint32_t>(n, 0, bins, 1);

  result judge(double seconds, const vector<uint32_t>& counts) const {
    vector<uint32_t> expected(bins);
    for (const uint32_t sample : samples) ++expected[sample];
    return {seconds, {4.0 * n, 0}, counts == expected};
  }
};

/// Particles add their charge to the cells that they are in. Charges are whole, so any order gives one sum.
struct scatter_add {
  size_t cells = pick(50, 1 << 18, 1 << 20);
  size_t n = pick(1003, 1 << 21, 1 << 25);
  vector<int> cell = random_values<int>(n, 0, cells, 1);
  vector<float> charge = random_values<float>(n, -8, 8, 2);

  scatter_add() {
    for (float& value : charge) value = std::trunc(value);
  }

  result judge(double seconds, const vector<float>& grid) const {
    vector<float> expected(cells);
    for (size_t i = 0; i < n; ++i) expected[cell[i]] += charge[i];
    return {seconds, {8.0 * n + 4.0 * cells, 1.0 * n}, grid == expected};
  }
};

}  // namespace bench::problem
