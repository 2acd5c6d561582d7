// Memory, the order of commands, and errors.
#include "selftest/contracts/contract.hpp"

namespace spoke::selftest {
namespace {

using std::size_t;
namespace oneapi = sycl::ext::oneapi::experimental;

/// No whole number of work-groups or of vectors.
constexpr size_t count = 100'003;

void every_kind_of_memory(sycl::queue& q) {
  for (const auto kind : {sycl::usm::alloc::device, sycl::usm::alloc::host, sycl::usm::alloc::shared}) {
    auto* const data = sycl::malloc<size_t>(count, q, kind);
    std::vector<size_t> found(count);
    const sycl::event filled = q.fill(data, size_t{7}, count);
    const sycl::event added = q.parallel_for(count, filled, [=](size_t i) { data[i] += i; });
    q.copy(data, found.data(), count, added).wait_and_throw();
    require_each(found, count, [](size_t i) { return i + 7; });
  }
}

void buffers_order_commands(sycl::queue& q) {
  std::vector<size_t> values(count, 1);
  {
    sycl::buffer data(values);
    for (int round = 0; round < 2; ++round) {
      q.submit([&](sycl::handler& h) {
        h.parallel_for(count, [all = sycl::accessor(data, h)](size_t i) { all[i] = all[i] * 3 + i; });
      });
      q.submit([&](sycl::handler& h) {
        h.host_task([all = sycl::accessor(data, h, sycl::read_write_host_task)] {
          for (size_t& value : all) ++value;
        });
      });
    }
  }
  require_each(values, count, [](size_t i) { return (4 + i) * 3 + i + 1; });
}

void rectangles(sycl::queue& q) {
  sycl::buffer<size_t, 2> grid(sycl::range(50, 70));
  auto* const part = shared<size_t>(q, 600);
  q.submit([&](sycl::handler& h) {
    h.parallel_for(grid.get_range(), [all = sycl::accessor(grid, h, sycl::no_init)](sycl::item<2> at) {
      all[at] = at.get_linear_id();
    });
  });
  q.submit([&](sycl::handler& h) {
     h.copy(sycl::accessor(grid, h, sycl::range(20, 30), sycl::id(3, 5), sycl::read_only), part);
   }).wait_and_throw();
  require_each(part, 600, [](size_t i) { return (3 + i / 30) * 70 + 5 + i % 30; });
}

void queues_and_graphs_keep_their_order(sycl::queue& any) {
  sycl::queue q(any.get_context(), any.get_device(), sycl::property::queue::in_order());
  auto* const data = shared<unsigned>(q, count);
  const auto submit = [&] {
    for (unsigned step = 1; step <= 20; ++step)
      q.parallel_for(count, [=](size_t i) { data[i] = data[i] * 3 + step; });
  };
  submit();
  oneapi::command_graph graph(q);
  graph.begin_recording(q);
  submit();
  graph.end_recording();
  q.ext_oneapi_graph(graph.finalize()).wait_and_throw();
  unsigned expected = 0;
  for (unsigned step = 0; step < 40; ++step) expected = expected * 3 + step % 20 + 1;
  require_each(data, count, [=](size_t) { return expected; });
}

void times_are_ordered(sycl::queue& any) {
  need(any, sycl::aspect::queue_profiling);
  sycl::queue q(any.get_context(), any.get_device(), sycl::property::queue::enable_profiling());
  const sycl::event done =
      q.parallel_for(count, [data = shared<size_t>(q, count)](size_t i) { data[i] = i; });
  using namespace sycl::info::event_profiling;
  const auto start = done.get_profiling_info<command_start>();
  const auto end = done.get_profiling_info<command_end>();
  require(done.get_profiling_info<command_submit>() <= start && start <= end, "the times are out of order");
  require(end - start < 30'000'000'000, "a short kernel is said to have taken over 30 seconds");
}

void scratch_memory(sycl::queue& q) {
  const size_t capacity = q.get_device().get_info<sycl::info::device::local_mem_size>();
  auto* const found = shared<int>(q, 4);
  const auto launch = [&](size_t bytes) {
    oneapi::nd_launch(q,
                      oneapi::launch_config(sycl::nd_range<1>(8, 2),
                                            oneapi::properties(oneapi::work_group_scratch_size(bytes))),
                      [=](sycl::nd_item<1> it) {
                        auto* const last =
                            static_cast<char*>(oneapi::get_work_group_scratch_memory()) + bytes - 1;
                        if (it.get_local_id(0) == 1) *last = static_cast<char>(it.get_group(0) + 1);
                        sycl::group_barrier(it.get_group());
                        if (it.get_local_id(0) == 0)
                          found[it.get_group(0)] = static_cast<unsigned char>(*last);
                      });
    q.wait_and_throw();
  };
  launch(capacity / 2);
  require_each(found, 4, [](size_t i) { return static_cast<int>(i) + 1; });
  try {
    launch(capacity + 1);
  } catch (const sycl::exception& error) {
    if (error.code() == sycl::errc::memory_allocation) return;
    throw;
  }
  require(false, "more scratch memory than the device has was accepted");
}

constexpr contract all[] = {
    {"fills, kernels and copies reach every kind of USM", every_kind_of_memory},
    {"a buffer orders kernels and host tasks, and is written back", buffers_order_commands},
    {"a rectangle of a buffer is copied", rectangles},
    {"an in-order queue and its graph keep their order", queues_and_graphs_keep_their_order},
    {"an event's times are in order", times_are_ordered},
    {"scratch memory has its size, and too much is refused", scratch_memory},
};

}  // namespace

std::span<const contract> contracts_of_commands() { return all; }

}  // namespace spoke::selftest
