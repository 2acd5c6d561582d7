#include "../problems/irregular.hpp"

#include "support.cuh"

using namespace bench;

__global__ void search(int* __restrict__ found, const int* __restrict__ keys, const int* __restrict__ table,
                       int entries, int n) {
  const int i = thread_x();
  if (i >= n) return;
  const int key = keys[i];
  int low = 0;
  for (int high = entries; low < high;) {
    const int middle = (low + high) / 2;
    const bool is_above = table[middle] < key;
    low = is_above ? middle + 1 : low;
    high = is_above ? high : middle;
  }
  found[i] = low;
}

BENCH(workload, binary_search) {
  const problem::binary_search p;
  const gpu_array<int> table(p.table), keys(p.keys), found(p.n);
  const double seconds =
      time_launch([&] { search<<<blocks(p.n), block>>>(found, keys, table, p.entries, p.n); });
  return p.judge(seconds, found.to_host());
}

__global__ void spmv(float* __restrict__ y, const int* __restrict__ row_start,
                     const int* __restrict__ columns, const float* __restrict__ values,
                     const float* __restrict__ x, int n) {
  const int row = thread_x();
  if (row >= n) return;
  float sum = 0;
  for (int k = row_start[row]; k < row_start[row + 1]; ++k) sum += values[k] * x[columns[k]];
  y[row] = sum;
}

BENCH(workload, spmv) {
  const problem::spmv p;
  const gpu_array<int> row_start(p.row_start), columns(p.columns);
  const gpu_array<float> values(p.values), x(p.x), y(p.n);
  const double seconds =
      time_launch([&] { spmv<<<blocks(p.n), block>>>(y, row_start, columns, values, x, p.n); });
  return p.judge(seconds, y.to_host());
}

constexpr int bins = problem::histogram::bins;
constexpr int counters = problem::histogram::group_size;

__global__ void histogram(uint32_t* __restrict__ counts, const uint32_t* __restrict__ samples, int n) {
  __shared__ uint32_t own[bins];
  for (int bin = threadIdx.x; bin < bins; bin += counters) own[bin] = 0;
  __syncthreads();
  const int share = (n + gridDim.x - 1) / gridDim.x;
  const int end = min(n, (blockIdx.x + 1) * share);
  for (int i = blockIdx.x * share + threadIdx.x; i < end; i += counters) atomicAdd(&own[samples[i]], 1);
  __syncthreads();
  for (int bin = threadIdx.x; bin < bins; bin += counters) atomicAdd(&counts[bin], own[bin]);
}

BENCH(workload, histogram) {
  const problem::histogram p;
  const gpu_array<uint32_t> samples(p.samples), counts(bins);
  const double seconds = time_launch([&] {
    counts.clear();
    histogram<<<p.groups, counters>>>(counts, samples, p.n);
  });
  return p.judge(seconds, counts.to_host());
}

__global__ void scatter_add(float* __restrict__ grid, const int* __restrict__ cell,
                            const float* __restrict__ charge, int n) {
  const int i = thread_x();
  if (i < n) atomicAdd(&grid[cell[i]], charge[i]);
}

BENCH(workload, scatter_add) {
  const problem::scatter_add p;
  const gpu_array<int> cell(p.cell);
  const gpu_array<float> charge(p.charge), grid(p.cells);
  const double seconds = time_launch([&] {
    grid.clear();
    scatter_add<<<blocks(p.n), block>>>(grid, cell, charge, p.n);
  });
  return p.judge(seconds, grid.to_host());
}
