#include "../problems/graphs.hpp"

#include "support.hpp"

using namespace bench;

/// On a device that has no graphs, it submits the commands each time.
static std::function<void()> as_graph(const std::function<void()>& submit) {
  if (!queue().get_device().has(sycl::aspect::ext_oneapi_limited_graph)) return submit;
  sycl::ext::oneapi::experimental::command_graph graph(queue().get_context(), queue().get_device());
  graph.begin_recording(queue());
  submit();
  graph.end_recording();
  return [ready = graph.finalize()] { queue().ext_oneapi_graph(ready); };
}

BENCH(overhead, graph_of_100_kernels) {
  using p = problem::small_kernels;
  const device_array<int> even(p::n);
  const device_array<int> odd(p::n);
  const auto replay = as_graph([&] {
    int* from = even.get();
    int* to = odd.get();
    for (int kernel = 0; kernel < p::kernels; ++kernel, std::swap(from, to))
      queue().parallel_for(p::n, [=](sycl::id<1> i) { to[i] = from[(i + 1) % p::n] + 1; });
  });
  int runs = 0;
  const double seconds = time_step([&] {
    replay();
    queue().wait();
    ++runs;
  });
  return p::judge(seconds, even.to_host(), runs);
}

static result measure_chain(bool in_graph) {
  const problem::element_chain p;
  const device_array<float> first(p.x);
  const device_array<float> second(p.y);
  const device_array<float> between(p.n);
  const device_array<float> output(p.n);
  std::function<void()> step = [n = p.n, x = first.get(), y = second.get(), t = between.get(),
                                z = output.get()] {
    queue().parallel_for(n, [=](sycl::id<1> i) { t[i] = 2 * x[i]; });
    queue().parallel_for(n, [=](sycl::id<1> i) { t[i] += y[i]; });
    queue().parallel_for(n, [=](sycl::id<1> i) { t[i] *= t[i]; });
    queue().parallel_for(n, [=](sycl::id<1> i) { t[i] = sycl::fmin(t[i], 4.0F); });
    queue().parallel_for(n, [=](sycl::id<1> i) { z[i] = t[i] + 1; });
  };
  if (in_graph) step = as_graph(step);
  const double seconds = time_step([&] {
    step();
    queue().wait();
  });
  return p.judge(seconds, output.to_host());
}

BENCH(overhead, five_kernels) { return measure_chain(false); }
BENCH(overhead, five_kernels_in_a_graph) { return measure_chain(true); }
