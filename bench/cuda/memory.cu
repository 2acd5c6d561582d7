#include "../problems/memory.hpp"

#include "support.cuh"

using namespace bench;

__global__ void triad(float* __restrict__ a, const float* __restrict__ b, const float* __restrict__ c,
                      int n) {
  const int i = thread_x();
  if (i < n) a[i] = b[i] + problem::triad::scale * c[i];
}

BENCH(workload, triad) {
  const problem::triad p;
  const gpu_array<float> a(p.n), b(p.b), c(p.c);
  const double seconds = time_launch([&] { triad<<<blocks(p.n), block>>>(a, b, c, p.n); });
  return p.judge(seconds, a.to_host());
}

__global__ void blend(uint8_t* __restrict__ out, const uint8_t* __restrict__ a, const uint8_t* __restrict__ b,
                      int weight, int n) {
  const int i = thread_x();
  if (i < n) out[i] = (a[i] * weight + b[i] * (256 - weight)) >> 8;
}

BENCH(workload, blend) {
  const problem::blend p;
  const gpu_array<uint8_t> out(p.n), a(p.front), b(p.back);
  const double seconds = time_launch([&] { blend<<<blocks(p.n), block>>>(out, a, b, p.weight, p.n); });
  return p.judge(seconds, out.to_host());
}

constexpr int side = problem::transpose::tile;

__global__ void transpose(float* __restrict__ out, const float* __restrict__ in, int n) {
  __shared__ float tile[side][side + 1];
  tile[threadIdx.y][threadIdx.x] = in[thread_y() * n + thread_x()];
  __syncthreads();
  out[(blockIdx.x * side + threadIdx.y) * n + blockIdx.y * side + threadIdx.x] =
      tile[threadIdx.x][threadIdx.y];
}

BENCH(workload, transpose) {
  const problem::transpose p;
  const gpu_array<float> in(p.in), out(p.n * p.n);
  const double seconds =
      time_launch([&] { transpose<<<dim3(p.n / side, p.n / side), dim3(side, side)>>>(out, in, p.n); });
  return p.judge(seconds, out.to_host());
}

__global__ void heat_2d(float* __restrict__ next, const float* __restrict__ t, int n) {
  const int x = thread_x();
  const int y = thread_y();
  if (x >= n || y >= n) return;
  const int i = y * n + x;
  const bool on_edge = y == 0 || x == 0 || y == n - 1 || x == n - 1;
  next[i] =
      on_edge ? t[i] : t[i] + problem::heat_2d::rate * (t[i - n] + t[i + n] + t[i - 1] + t[i + 1] - 4 * t[i]);
}

BENCH(workload, heat_2d) {
  const problem::heat_2d p;
  const gpu_array<float> in(p.in), out(p.n * p.n);
  const double seconds = time_launch([&] { heat_2d<<<patches(p.n), patch>>>(out, in, p.n); });
  return p.judge(seconds, out.to_host());
}

__global__ void stencil_3d(double* __restrict__ out, const double* __restrict__ u, int n) {
  const int x = thread_x() + 1;
  const int y = thread_y() + 1;
  if (x >= n - 1 || y >= n - 1) return;
  const int i = ((blockIdx.z + 1) * n + y) * n + x;
  out[i] = u[i - 1] + u[i + 1] + u[i - n] + u[i + n] + u[i - n * n] + u[i + n * n] - 6 * u[i];
}

BENCH(workload, stencil_3d) {
  const problem::stencil_3d p;
  const gpu_array<double> in(p.in), out(p.in.size());
  const double seconds = time_launch([&] { stencil_3d<<<patches(p.n - 2, p.n - 2), patch>>>(out, in, p.n); });
  return p.judge(seconds, out.to_host());
}

__global__ void convolution(float* __restrict__ out, const float* __restrict__ in,
                            const float* __restrict__ weights, int n) {
  using filter = problem::convolution;
  const int x = thread_x();
  const int y = thread_y();
  if (x >= n || y >= n) return;
  float sum = 0;
  for (int j = 0; j < filter::width; ++j) {
    const int row = min(max(y + j - filter::radius, 0), n - 1);
    for (int i = 0; i < filter::width; ++i) {
      sum += weights[j * filter::width + i] * in[row * n + min(max(x + i - filter::radius, 0), n - 1)];
    }
  }
  out[y * n + x] = sum;
}

BENCH(workload, convolution) {
  const problem::convolution p;
  const gpu_array<float> in(p.in), weights(p.weights), out(p.in.size());
  const double seconds = time_launch([&] { convolution<<<patches(p.n), patch>>>(out, in, weights, p.n); });
  return p.judge(seconds, out.to_host());
}
