#include "../problems/graphs.hpp"

#include "support.cuh"

using namespace bench;

/// Times a graph of what `submit` gives its stream. `after_each` follows every run.
template <typename Submit, typename After>
static double time_graph(Submit submit, After after_each) {
  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t ready = nullptr;
  check(cudaStreamCreate(&stream));
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  submit(stream);
  check(cudaStreamEndCapture(stream, &graph));
  check(cudaGraphInstantiate(&ready, graph));
  const double seconds = time_step([&] {
    check(cudaGraphLaunch(ready, stream));
    check(cudaStreamSynchronize(stream));
    after_each();
  });
  check(cudaGraphExecDestroy(ready));
  check(cudaGraphDestroy(graph));
  check(cudaStreamDestroy(stream));
  return seconds;
}

__global__ void rotate(int* to, const int* from) {
  to[threadIdx.x] = from[(threadIdx.x + 1) % problem::small_kernels::n] + 1;
}

BENCH(overhead, graph_of_100_kernels) {
  using p = problem::small_kernels;
  const gpu_array<int> even(p::n);
  const gpu_array<int> odd(p::n);
  const auto submit = [&](cudaStream_t stream) {
    int* from = even;
    int* to = odd;
    for (int kernel = 0; kernel < p::kernels; ++kernel, std::swap(from, to))
      rotate<<<1, p::n, 0, stream>>>(to, from);
  };
  int runs = 0;
  const double seconds = time_graph(submit, [&] { ++runs; });
  return p::judge(seconds, even.to_host(), runs);
}

template <int Link>
__global__ void chain_link(float* t, const float* x, const float* y, float* z, int n) {
  const int i = thread_x();
  if (i >= n) return;
  if (Link == 0) t[i] = 2 * x[i];
  if (Link == 1) t[i] += y[i];
  if (Link == 2) t[i] *= t[i];
  if (Link == 3) t[i] = fminf(t[i], 4);
  if (Link == 4) z[i] = t[i] + 1;
}

static result measure_chain(bool in_graph) {
  const problem::element_chain p;
  const gpu_array<float> x(p.x);
  const gpu_array<float> y(p.y);
  const gpu_array<float> t(p.n);
  const gpu_array<float> z(p.n);
  const auto submit = [&](cudaStream_t stream) {
    for (const auto link : {chain_link<0>, chain_link<1>, chain_link<2>, chain_link<3>, chain_link<4>})
      link<<<blocks(p.n), block, 0, stream>>>(t, x, y, z, p.n);
  };
  const double seconds = in_graph ? time_graph(submit, [] {}) : time_launch([&] { submit(nullptr); });
  return p.judge(seconds, z.to_host());
}

BENCH(overhead, five_kernels) { return measure_chain(false); }
BENCH(overhead, five_kernels_in_a_graph) { return measure_chain(true); }
