#include "../problems/arithmetic.hpp"

#include "support.cuh"

using namespace bench;
using problem::body;

constexpr int side = problem::matmul::tile;

__global__ void matmul_tiled(float* __restrict__ c, const float* __restrict__ a, const float* __restrict__ b,
                             int n) {
  __shared__ float a_tile[side][side], b_tile[side][side];
  float sum = 0;
  for (int start = 0; start < n; start += side) {
    a_tile[threadIdx.y][threadIdx.x] = a[thread_y() * n + start + threadIdx.x];
    b_tile[threadIdx.y][threadIdx.x] = b[(start + threadIdx.y) * n + thread_x()];
    __syncthreads();
    for (int k = 0; k < side; ++k) sum += a_tile[threadIdx.y][k] * b_tile[k][threadIdx.x];
    __syncthreads();
  }
  c[thread_y() * n + thread_x()] = sum;
}

BENCH(workload, matmul_tiled) {
  const problem::matmul p;
  const gpu_array<float> a(p.a), b(p.b), c(p.n * p.n);
  const double seconds =
      time_launch([&] { matmul_tiled<<<dim3(p.n / side, p.n / side), dim3(side, side)>>>(c, a, b, p.n); });
  return p.judge(seconds, c.to_host());
}

__global__ void matmul_naive(float* __restrict__ c, const float* __restrict__ a, const float* __restrict__ b,
                             int n) {
  const int column = thread_x();
  const int row = thread_y();
  if (column >= n || row >= n) return;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}

BENCH(workload, matmul_naive) {
  const problem::matmul p;
  const gpu_array<float> a(p.a), b(p.b), c(p.n * p.n);
  const double seconds = time_launch([&] { matmul_naive<<<patches(p.n), patch>>>(c, a, b, p.n); });
  return p.judge(seconds, c.to_host());
}

__global__ void nbody(body* __restrict__ pull, const body* __restrict__ bodies, int n) {
  const int i = thread_x();
  if (i >= n) return;
  const body self = bodies[i];
  body sum{};
  for (int j = 0; j < n; ++j) {
    const body other = bodies[j];
    const float3 d{other.x - self.x, other.y - self.y, other.z - self.z};
    const float inverse = rsqrtf(d.x * d.x + d.y * d.y + d.z * d.z + problem::nbody::softening);
    const float strength = other.mass * inverse * inverse * inverse;
    sum = {sum.x + d.x * strength, sum.y + d.y * strength, sum.z + d.z * strength, 0};
  }
  pull[i] = sum;
}

BENCH(workload, nbody) {
  const problem::nbody p;
  const gpu_array<body> bodies(p.bodies), pull(p.n);
  const double seconds = time_launch([&] { nbody<<<blocks(p.n), block>>>(pull, bodies, p.n); });
  return p.judge(seconds, pull.to_host());
}

__global__ void kmeans(int* __restrict__ nearest, const float* __restrict__ points,
                       const float* __restrict__ centres, int features, int clusters, int n) {
  const int i = thread_x();
  if (i >= n) return;
  float least = INFINITY;
  int best = 0;
  for (int c = 0; c < clusters; ++c) {
    float distance = 0;
    for (int f = 0; f < features; ++f) {
      const float difference = points[f * n + i] - centres[c * features + f];
      distance += difference * difference;
    }
    best = distance < least ? c : best;
    least = fminf(distance, least);
  }
  nearest[i] = best;
}

BENCH(workload, kmeans) {
  const problem::kmeans p;
  const gpu_array<float> points(p.points), centres(p.centres);
  const gpu_array<int> nearest(p.n);
  const double seconds = time_launch(
      [&] { kmeans<<<blocks(p.n), block>>>(nearest, points, centres, p.features, p.clusters, p.n); });
  return p.judge(seconds, nearest.to_host());
}

__global__ void mandelbrot(int* steps, float pixel, int n) {
  if (thread_x() >= n || thread_y() >= n) return;
  const float2 c{pixel * thread_x() - 2, pixel * thread_y() - 1.25F};
  int count = 0;
  for (float2 z{}; count < problem::mandelbrot::limit && z.x * z.x + z.y * z.y <= 4; ++count) {
    z = {z.x * z.x - z.y * z.y + c.x, 2 * z.x * z.y + c.y};
  }
  steps[thread_y() * n + thread_x()] = count;
}

BENCH(workload, mandelbrot) {
  const problem::mandelbrot p;
  const gpu_array<int> steps(p.n * p.n);
  const double seconds = time_launch([&] { mandelbrot<<<patches(p.n), patch>>>(steps, p.pixel, p.n); });
  return p.judge(seconds, steps.to_host());
}

__device__ float normal(float x) { return 0.5F + 0.5F * erff(x * 0.70710678F); }

__global__ void black_scholes(float* __restrict__ price, const float* __restrict__ spot,
                              const float* __restrict__ strike, const float* __restrict__ years, int n) {
  using problem::interest, problem::volatility;
  const int i = thread_x();
  if (i >= n) return;
  const float spread = volatility * sqrtf(years[i]);
  const float d = (logf(spot[i] / strike[i]) + (interest + volatility * volatility / 2) * years[i]) / spread;
  price[i] = spot[i] * normal(d) - strike[i] * expf(-interest * years[i]) * normal(d - spread);
}

BENCH(workload, black_scholes) {
  const problem::black_scholes p;
  const gpu_array<float> spot(p.spot), strike(p.strike), years(p.years), price(p.n);
  const double seconds =
      time_launch([&] { black_scholes<<<blocks(p.n), block>>>(price, spot, strike, years, p.n); });
  return p.judge(seconds, price.to_host());
}

__global__ void monte_carlo(float* mean, int n) {
  using walk = problem::monte_carlo;
  const int path = thread_x();
  if (path >= n) return;
  float price = 1;
  float sum = 0;
  for (int step = 0; step < walk::steps; ++step) {
    const uint32_t draw = 2U * (path * walk::steps + step);
    price *= expf(walk::drift +
                  walk::spread * (sqrtf(-2 * logf(uniform(draw))) * cosf(walk::turn * uniform(draw + 1))));
    sum += price;
  }
  mean[path] = sum / walk::steps;
}

BENCH(workload, monte_carlo) {
  const problem::monte_carlo p;
  const gpu_array<float> mean(p.n);
  const double seconds = time_launch([&] { monte_carlo<<<blocks(p.n), block>>>(mean, p.n); });
  return p.judge(seconds, mean.to_host());
}
