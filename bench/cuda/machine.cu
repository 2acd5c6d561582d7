#include "../problems/machine.hpp"

#include "support.cuh"

using namespace bench;

device_description bench::describe_device() {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, 0));
  return {true, properties.name};
}

__global__ void nothing() {}

BENCH(overhead, launch_and_wait) {
  const auto step = [] {
    nothing<<<1, 1>>>();
    bench::wait();
  };
  return {time_each(step), {}};
}

BENCH(overhead, launch_in_a_stream) {
  return {time_each([] { nothing<<<1, 1>>>(); }, bench::wait), {}};
}

__global__ void increment(int* counts) { ++counts[threadIdx.x]; }

// CUDA has no buffers: the stream orders the launches.
BENCH(overhead, launch_in_a_buffer_chain) {
  const gpu_array<int> counts(problem::chain_elements);
  int links = 0;
  const auto add_link = [&] {
    increment<<<1, problem::chain_elements>>>(counts);
    ++links;
  };
  const double seconds = time_each(add_link, bench::wait);
  return problem::judge_chain(seconds, counts.to_host(), links);
}

// From the stream's pool, which is far quicker than cudaMalloc.
BENCH(overhead, allocate_and_free) {
  const auto step = [] {
    void* memory = nullptr;
    check(cudaMallocAsync(&memory, problem::allocation_bytes, nullptr));
    check(cudaFreeAsync(memory, nullptr));
  };
  return {time_each(step, bench::wait), {}};
}

__global__ void add_one(problem::quad* data, int n) {
  const int i = thread_x();
  if (i >= n) return;
  const problem::quad old = data[i];
  data[i] = {old.x + 1, old.y + 1, old.z + 1, old.w + 1};
}

BENCH(limit, bandwidth) {
  const problem::bandwidth p;
  const gpu_array<problem::quad> data(p.n);
  int passes = 0;
  const double seconds = time_launch([&] {
    add_one<<<blocks(p.n), block>>>(data, p.n);
    ++passes;
  });
  return p.judge(seconds, data.to_host(), passes);
}

__global__ void chains(float* sums, float half, int steps, int n) {
  const int i = thread_x();
  if (i < n) sums[i] = problem::run_chains(sums[i], half, steps);
}

BENCH(limit, arithmetic) {
  const problem::arithmetic p;
  const gpu_array<float> sums(p.n);
  const double seconds = time_launch([&] { chains<<<blocks(p.n), block>>>(sums, p.half, p.steps, p.n); });
  return p.judge(seconds, sums.to_host());
}
