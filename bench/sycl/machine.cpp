#include "../problems/machine.hpp"

#include "support.hpp"

using namespace bench;

sycl::queue& bench::queue() {
  static sycl::queue shared{sycl::property::queue::in_order()};
  return shared;
}

device_description bench::describe_device() {
  const sycl::device device = queue().get_device();
  return {device.is_gpu(), device.get_info<sycl::info::device::name>()};
}

static sycl::event launch_nothing() {
  return queue().parallel_for(1, [](sycl::id<1>) {});
}

BENCH(overhead, launch_and_wait) {
  return {time_each([] { launch_nothing().wait(); }), {}};
}

BENCH(overhead, launch_in_a_stream) {
  return {time_each(launch_nothing, [] { queue().wait(); }), {}};
}

BENCH(overhead, launch_in_a_buffer_chain) {
  // Out of order, so that the buffer alone orders the launches.
  sycl::queue unordered(queue().get_context(), queue().get_device());
  const vector<int> zeros(problem::chain_elements);
  sycl::buffer<int> counts(zeros.begin(), zeros.end());
  int links = 0;
  const auto add_link = [&] {
    unordered.submit([&](sycl::handler& h) {
      const sycl::accessor count(counts, h, sycl::read_write);
      h.parallel_for(problem::chain_elements, [=](sycl::id<1> i) { ++count[i]; });
    });
    ++links;
  };
  const double seconds = time_each(add_link, [&] { unordered.wait(); });
  return problem::judge_chain(seconds, to_host(counts), links);
}

BENCH(overhead, allocate_and_free) {
  return {time_each([] { sycl::free(sycl::malloc_device(problem::allocation_bytes, queue()), queue()); }),
          {}};
}

BENCH(limit, bandwidth) {
  const problem::bandwidth p;
  const device_array<problem::quad> array(p.n);
  int passes = 0;
  const double seconds = time_step([&, data = array.get()] {
    queue().parallel_for(p.n, [=](sycl::id<1> i) {
      const problem::quad old = data[i];
      data[i] = {old.x + 1, old.y + 1, old.z + 1, old.w + 1};
    });
    queue().wait();
    ++passes;
  });
  return p.judge(seconds, array.to_host(), passes);
}

BENCH(limit, arithmetic) {
  const problem::arithmetic p;
  const device_array<float> output(p.n);
  const double seconds = time_step([&, sums = output.get(), steps = p.steps, half = p.half] {
    queue()
        .parallel_for(p.n, [=](sycl::id<1> i) { sums[i] = problem::run_chains(sums[i], half, steps); })
        .wait();
  });
  return p.judge(seconds, output.to_host());
}
