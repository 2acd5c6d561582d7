#include "../problems/collective.hpp"

#include "support.cuh"

#include <thrust/iterator/counting_iterator.h>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/warp/warp_reduce.cuh>

using namespace bench;
using problem::group_size;

struct product {
  const double* a;
  const double* b;

  __device__ double operator()(int i) const { return a[i] * b[i]; }
};

BENCH(workload, dot) {
  const problem::dot p;
  const gpu_array<double> a(p.a), b(p.b), sum(1);
  size_t bytes = 0;
  const auto reduce = [&](void* workspace) {
    check(cub::DeviceReduce::TransformReduce(workspace, bytes, thrust::counting_iterator<int>(0),
                                             static_cast<double*>(sum), static_cast<int>(p.n),
                                             cuda::std::plus<>(), product{a, b}, 0.0));
  };
  reduce(nullptr);
  const gpu_array<char> workspace(bytes);
  const double seconds = time_launch([&] { reduce(workspace); });
  return p.judge(seconds, sum.to_host());
}

/// Times a kernel that has one thread for each of the problem's inputs.
template <typename Problem>
result run_segments(void (*kernel)(int*, const int*), size_t outputs_per_group) {
  const Problem p;
  const gpu_array<int> in(p.in), out(p.groups * outputs_per_group);
  const double seconds = time_launch([&] { kernel<<<p.groups, group_size>>>(out, in); });
  return p.judge(seconds, out.to_host());
}

__global__ void tree_sum(int* __restrict__ sums, const int* __restrict__ in) {
  __shared__ int partial[group_size];
  partial[threadIdx.x] = in[thread_x()];
  for (unsigned stride = group_size / 2; stride > 0; stride /= 2) {
    __syncthreads();
    if (threadIdx.x < stride) partial[threadIdx.x] += partial[threadIdx.x + stride];
  }
  if (threadIdx.x == 0) sums[blockIdx.x] = partial[0];
}

BENCH(workload, tree_sum) { return run_segments<problem::tree_sum>(tree_sum, 1); }

__global__ void group_scan(int* __restrict__ out, const int* __restrict__ in) {
  using scan = cub::BlockScan<int, group_size, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ scan::TempStorage storage;
  int value = in[thread_x()];
  scan(storage).InclusiveSum(value, value);
  out[thread_x()] = value;
}

BENCH(workload, group_scan) { return run_segments<problem::group_scan>(group_scan, group_size); }

__global__ void bitonic_sort(int* __restrict__ out, const int* __restrict__ in) {
  __shared__ int keys[group_size];
  keys[threadIdx.x] = in[thread_x()];
  __syncthreads();
  for (unsigned run = 2; run <= group_size; run *= 2) {
    const bool ascending = (threadIdx.x & run) == 0;
    for (unsigned distance = run / 2; distance > 0; distance /= 2) {
      const unsigned partner = threadIdx.x ^ distance;
      if (partner > threadIdx.x && (keys[threadIdx.x] > keys[partner]) == ascending)
        cuda::std::swap(keys[threadIdx.x], keys[partner]);
      __syncthreads();
    }
  }
  out[thread_x()] = keys[threadIdx.x];
}

BENCH(workload, bitonic_sort) { return run_segments<problem::bitonic_sort>(bitonic_sort, group_size); }

__global__ void softmax(float* __restrict__ out, const float* __restrict__ in, int columns) {
  using reduce = cub::BlockReduce<float, group_size>;
  __shared__ reduce::TempStorage storage;
  __shared__ float top, scale;
  in += size_t{blockIdx.x} * columns;
  out += size_t{blockIdx.x} * columns;

  float own = -INFINITY;
  for (int k = threadIdx.x; k < columns; k += group_size) own = fmaxf(own, in[k]);
  own = reduce(storage).Reduce(own, cuda::maximum<>());
  if (threadIdx.x == 0) top = own;
  __syncthreads();

  own = 0;
  for (int k = threadIdx.x; k < columns; k += group_size) own += expf(in[k] - top);
  own = reduce(storage).Sum(own);
  if (threadIdx.x == 0) scale = 1 / own;
  __syncthreads();

  for (int k = threadIdx.x; k < columns; k += group_size) out[k] = expf(in[k] - top) * scale;
}

BENCH(workload, softmax) {
  const problem::softmax p;
  const gpu_array<float> in(p.in), out(p.in.size());
  const double seconds = time_launch([&] { softmax<<<p.rows, group_size>>>(out, in, p.columns); });
  return p.judge(seconds, out.to_host());
}

constexpr int rows_per_block = problem::sub_group_gemv::rows_per_group;

__global__ void warp_gemv(float* __restrict__ y, const float* __restrict__ a, const float* __restrict__ x,
                          int columns) {
  constexpr int lanes = 32;
  __shared__ cub::WarpReduce<float>::TempStorage storage[group_size / lanes];
  const int warp = threadIdx.x / lanes;
  for (int r = warp; r < rows_per_block; r += group_size / lanes) {
    const size_t row = blockIdx.x * rows_per_block + r;
    float sum = 0;
    for (int k = threadIdx.x % lanes; k < columns; k += lanes) sum += a[row * columns + k] * x[k];
    sum = cub::WarpReduce<float>(storage[warp]).Sum(sum);
    if (threadIdx.x % lanes == 0) y[row] = sum;
  }
}

BENCH(workload, sub_group_gemv) {
  const problem::sub_group_gemv p;
  const gpu_array<float> a(p.a), x(p.x), y(p.rows);
  const double seconds =
      time_launch([&] { warp_gemv<<<p.rows / rows_per_block, group_size>>>(y, a, x, p.columns); });
  return p.judge(seconds, y.to_host());
}
