// Matrix work, inner loops, divergent loops and transcendental maths. A transcendental counts as one
// operation.
#pragma once

#include "data.hpp"

#include <numeric>
#include <utility>

namespace bench::problem {

/// c = a b, for square matrices stored by rows.
struct matmul {
  static constexpr int tile = 16;
  size_t n = pick(32, 640, 2048);
  vector<float> a = random_values<float>(n * n, -1, 1, 1);
  vector<float> b = random_values<float>(n * n, -1, 1, 2);

  result judge(double seconds, const vector<float>& c) const {
    const auto is_right = [&](size_t i) {
      double sum = 0;
      for (size_t k = 0; k < n; ++k) sum += a[i / n * n + k] * b[k * n + i % n];
      return close(c[i], sum, 1e-3);
    };
    return {seconds, {12.0 * n * n, 2.0 * n * n * n}, holds(n * n, is_right, 4096)};
  }
};

struct alignas(16) body {
  float x, y, z, mass;
};

/// The acceleration of each body under the gravity of all.
struct nbody {
  static constexpr float softening = 0.01F;
  size_t n = pick(67, 6144, 1 << 17);
  vector<body> bodies;

  nbody() {
    for (uint32_t i = 0; i < 4 * n; i += 4)
      bodies.push_back({uniform(i), uniform(i + 1), uniform(i + 2), uniform(i + 3) / n});
  }

  result judge(double seconds, const vector<body>& pull) const {
    const auto is_right = [&](size_t i) {
      double sum[3] = {};
      for (const body& other : bodies) {
        const double d[3] = {other.x - bodies[i].x, other.y - bodies[i].y, other.z - bodies[i].z};
        const double square = std::inner_product(d, d + 3, d, double{softening});
        for (int axis = 0; axis < 3; ++axis) sum[axis] += d[axis] * other.mass / (square * std::sqrt(square));
      }
      return close(pull[i].x, sum[0], 1e-3) && close(pull[i].y, sum[1], 1e-3) &&
             close(pull[i].z, sum[2], 1e-3);
    };
    return {seconds, {32.0 * n, 19.0 * n * n}, holds(n, is_right, 256)};
  }
};

/// Finds each point's nearest centre. Points are stored feature by feature, and centres one by one.
struct kmeans {
  int features = 16;
  int clusters = 24;
  size_t n = pick(203, 250'000, 4'000'000);
  vector<float> points = random_values<float>(features * n, 0, 1, 1);
  vector<float> centres = random_values<float>(clusters * features, 0, 1, 2);

  result judge(double seconds, const vector<int>& nearest) const {
    const auto is_right = [&](size_t i) {
      vector<double> distances(clusters);
      for (int k = 0; k < clusters * features; ++k)
        distances[k / features] += std::pow(points[k % features * n + i] - centres[k], 2);
      return close(distances.at(nearest[i]), *std::min_element(distances.begin(), distances.end()));
    };
    return {seconds, {4.0 * (features + 1) * n, 3.0 * features * clusters * n}, holds(n, is_right, 4096)};
  }
};

/// Counts the steps to escape for each pixel of the square from -2 - 1.25i, whose side is 2.5.
struct mandelbrot {
  static constexpr int limit = 256;
  size_t n = pick(37, 1024, 8192);
  float pixel = 2.5F / n;

  result judge(double seconds, const vector<int>& steps) const {
    size_t tested = 0;
    size_t different = 0;
    holds(n * n, [&](size_t i) {
      const size_t row = i / n;
      const double cx = pixel * (i % n) - 2.0;
      const double cy = pixel * row - 1.25;
      int count = 0;
      for (double x = 0, y = 0; count < limit && x * x + y * y <= 4; ++count) {
        y = 2 * std::exchange(x, x * x - y * y + cx) * y + cy;
      }
      ++tested;
      different += count != steps[i];
      return true;
    });
    // Orbits near the set's edge are chaotic, so rounding changes a few of the counts.
    return {seconds,
            {4.0 * n * n, 8 * std::accumulate(steps.begin(), steps.end(), 0.0)},
            different * 50 < tested};
  }
};

inline constexpr float interest = 0.02F;
inline constexpr float volatility = 0.3F;

/// The price of European call options.
struct black_scholes {
  size_t n = pick(1003, 1 << 21, 1 << 25);
  vector<float> spot = random_values<float>(n, 5, 30, 1);
  vector<float> strike = random_values<float>(n, 1, 100, 2);
  vector<float> years = random_values<float>(n, 0.25, 10, 3);

  result judge(double seconds, const vector<float>& price) const {
    const auto normal = [](double x) { return std::erfc(-x / std::sqrt(2)) / 2; };
    return {seconds, {16.0 * n, 26.0 * n}, holds(n, [&](size_t i) {
              const double spread = volatility * std::sqrt(double{years[i]});
              const double present = strike[i] * std::exp(-double{interest} * years[i]);
              const double d = std::log(spot[i] / present) / spread + spread / 2;
              return close(price[i], spot[i] * normal(d) - present * normal(d - spread), 1e-4);
            })};
  }
};

/// The mean price along each of many random walks, with normal deviates by the Box-Muller method.
struct monte_carlo {
  static constexpr int steps = 32;
  static constexpr float drift = 0.001F;
  static constexpr float spread = 0.05F;
  static constexpr float turn = 6.2831853F;
  size_t n = pick(131, 1 << 16, 1 << 22);

  result judge(double seconds, const vector<float>& mean) const {
    const auto is_right = [&](size_t path) {
      double logarithm = 0;
      double sum = 0;
      for (uint32_t draw = path * 2 * steps; draw < (path + 1) * 2 * steps; draw += 2) {
        logarithm +=
            drift + spread * std::sqrt(-2.0 * std::log(uniform(draw))) * std::cos(turn * uniform(draw + 1));
        sum += std::exp(logarithm);
      }
      return close(mean[path], sum / steps, 1e-4);
    };
    return {seconds, {4.0 * n, 16.0 * steps * n}, holds(n, is_right, 4096)};
  }
};

}  // namespace bench::problem
