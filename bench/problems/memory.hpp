// Streaming and stencils.
#pragma once

#include "data.hpp"

namespace bench::problem {

/// a = b + scale * c
struct triad {
  static constexpr float scale = 0.4F;
  size_t n = pick(1003, 1 << 24, 1 << 26);
  vector<float> b = random_values<float>(n, 0, 1, 1);
  vector<float> c = random_values<float>(n, 0, 1, 2);

  result judge(double seconds, const vector<float>& a) const {
    return {
        seconds, {12.0 * n, 2.0 * n}, holds(n, [&](size_t i) { return close(a[i], b[i] + scale * c[i]); })};
  }
};

/// Mixes two 8-bit images, with `weight` 256ths of the first.
struct blend {
  int weight = 77;
  size_t n = pick(1003, 1 << 25, 1 << 27);
  vector<uint8_t> front = random_values<uint8_t>(n, 0, 256, 1);
  vector<uint8_t> back = random_values<uint8_t>(n, 0, 256, 2);

  result judge(double seconds, const vector<uint8_t>& out) const {
    return {seconds, {3.0 * n, 0}, holds(n, [&](size_t i) {
              return out[i] == (front[i] * weight + back[i] * (256 - weight)) / 256;
            })};
  }
};

struct transpose {
  static constexpr int tile = 16;
  size_t n = pick(32, 4096, 8192);
  vector<float> in = random_values<float>(n * n, 0, 1, 1);

  result judge(double seconds, const vector<float>& out) const {
    return {
        seconds, {8.0 * n * n, 0}, holds(n * n, [&](size_t i) { return out[i] == in[i % n * n + i / n]; })};
  }
};

/// One explicit step of heat flow on a plate whose edges keep their temperature.
struct heat_2d {
  static constexpr float rate = 0.2F;
  size_t n = pick(35, 4096, 8192);
  vector<float> in = random_values<float>(n * n, 0, 1, 1);

  result judge(double seconds, const vector<float>& out) const {
    return {seconds, {8.0 * n * n, 7.0 * n * n}, holds(n * n, [&](size_t i) {
              if (i / n % (n - 1) == 0 || i % n % (n - 1) == 0) return out[i] == in[i];
              return close(out[i],
                           in[i] + rate * (in[i - n] + in[i + n] + in[i - 1] + in[i + 1] - 4 * in[i]));
            })};
  }
};

/// The seven-point Laplacian of a cube's inner points, in double precision.
struct stencil_3d {
  size_t n = pick(11, 224, 384);
  vector<double> in = random_values<double>(n * n * n, 0, 1, 1);

  result judge(double seconds, const vector<double>& out) const {
    const size_t inner = n - 2;
    const size_t points = inner * inner * inner;
    return {seconds, {16.0 * points, 7.0 * points}, holds(points, [&](size_t k) {
              const size_t i = ((k / inner / inner + 1) * n + k / inner % inner + 1) * n + k % inner + 1;
              double sum = -6 * in[i];
              for (const size_t stride : {size_t{1}, n, n * n}) sum += in[i - stride] + in[i + stride];
              return close(out[i], sum, 1e-12);
            })};
  }
};

/// A 5x5 filter over an image whose border pixels repeat outwards.
struct convolution {
  static constexpr int radius = 2;
  static constexpr int width = 2 * radius + 1;
  size_t n = pick(33, 2048, 8192);
  vector<float> in = random_values<float>(n * n, 0, 1, 1);
  vector<float> weights = random_values<float>(width * width, -1, 1, 2);

  result judge(double seconds, const vector<float>& out) const {
    const auto inside = [&](size_t centre, int tap) {
      return std::clamp<long>(centre + tap - radius, 0, n - 1);
    };
    return {seconds, {8.0 * n * n, 2.0 * width * width * n * n}, holds(n * n, [&](size_t i) {
              double sum = 0;
              for (int k = 0; k < width * width; ++k)
                sum += weights[k] * in[inside(i / n, k / width) * n + inside(i % n, k % width)];
              return close(out[i], sum);
            })};
  }
};

}  // namespace bench::problem
