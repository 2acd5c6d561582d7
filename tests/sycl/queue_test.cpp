// Queues, events, host tasks and errors.
#include "support/device_test.hpp"

#include <array>
#include <future>
#include <numeric>
#include <random>
#include <stdexcept>
#include <thread>

namespace {

using queue_test = device_test;
using sycl::errc;
using testing::Each;
using testing::ElementsAre;
namespace oneapi = sycl::ext::oneapi::experimental;

/// A host task that does not end until `open` is called.
class gate {
public:
  explicit gate(sycl::queue& queue)
      : passed(queue.submit(
            [this](sycl::handler& h) { h.host_task([f = opened_.get_future()] { f.wait(); }); })) {}
  void open() { opened_.set_value(); }

private:
  std::promise<void> opened_;

public:
  sycl::event passed;
};

/// Shifts a digit into `*number`, so that the number records the order of the commands.
sycl::event append(sycl::queue& queue, int* number, int digit, const std::vector<sycl::event>& after = {}) {
  return queue.single_task(after, [=] { *number = *number * 10 + digit; });
}

sycl::event append_on_host(sycl::queue& queue, int* number, int digit,
                           const std::vector<sycl::event>& after = {}) {
  return queue.submit([&](sycl::handler& h) {
    h.depends_on(after);
    h.host_task([=] { *number = *number * 10 + digit; });
  });
}

bool is_complete(const sycl::event& event) {
  return event.get_info<sycl::info::event::command_execution_status>() ==
         sycl::info::event_command_status::complete;
}

TEST_F(queue_test, an_in_order_queue_keeps_kernels_and_host_tasks_in_order) {
  sycl::queue ordered(q.get_device(), sycl::property::queue::in_order());
  int* const number = shared<int>();
  append(ordered, number, 1);
  append_on_host(ordered, number, 2);
  append_on_host(ordered, number, 3);
  append(ordered, number, 4);
  append(ordered, number, 5);
  ordered.wait();
  EXPECT_EQ(*number, 12345);
  EXPECT_TRUE(ordered.is_in_order());
  EXPECT_FALSE(q.is_in_order());
}

TEST_F(queue_test, an_event_for_no_command_equals_only_its_copies) {
  const std::vector<sycl::event> copies(2, sycl::event());
  EXPECT_EQ(copies[0], copies[1]);
  EXPECT_NE(copies[0], sycl::event());
}

TEST_F(queue_test, events_order_commands_across_queues) {
  sycl::queue other(q.get_device());
  int* const number = shared<int>();
  gate start(q);
  sycl::event last = start.passed;
  for (int digit = 1; digit <= 6; ++digit) {
    last = (digit % 3 == 0 ? append_on_host : append)(digit % 2 == 0 ? q : other, number, digit, {last});
  }
  EXPECT_FALSE(is_complete(last));
  start.open();
  last.wait();
  EXPECT_TRUE(is_complete(last));
  EXPECT_EQ(*number, 123456);
}

TEST_F(queue_test, a_blocked_command_does_not_hold_up_an_out_of_order_queue) {
  int* const number = shared<int>();
  gate start(q);
  append(q, number, 2, {start.passed});
  append(q, number, 1).wait();
  start.open();
  EXPECT_THAT(results(number, 1), ElementsAre(12));
}

TEST_F(queue_test, a_barrier_separates_earlier_commands_from_later_ones) {
  int* const number = shared<int>();
  gate start(q);
  append(q, number, 1, {start.passed});
  oneapi::barrier(q);
  append(q, number, 2);
  EXPECT_FALSE(q.khr_empty());
  start.open();
  EXPECT_THAT(results(number, 1), ElementsAre(12));
  EXPECT_TRUE(q.khr_empty());
}

TEST_F(queue_test, a_kernel_runs_though_nobody_waits_for_it) {
  constexpr std::size_t n = 1 << 18;
  int* const values = shared<int>(n);
  const sycl::event written = q.parallel_for(n, [=](sycl::id<1> i) { values[i] = 7; });
  while (!is_complete(written)) std::this_thread::yield();
  EXPECT_EQ(std::count(values, values + n, 7), n);
}

TEST_F(queue_test, commands_outlive_their_queue) {
  int* const number = shared<int>();
  gate start(q);
  sycl::event last;
  {
    sycl::queue brief(q.get_device());
    last = append(brief, number, 5, {start.passed});
  }
  start.open();
  last.wait();
  EXPECT_EQ(*number, 5);
}

TEST_F(queue_test, a_deferred_kernel_keeps_a_closure_of_any_size) {
  long* const sum = shared<long>();
  gate start(q);
  {
    std::array<int, 10'000> large{};
    std::iota(large.begin(), large.end(), 1);
    q.single_task(start.passed, [=] {
      for (const int value : large) *sum += value;
    });
    large.fill(0);
  }
  start.open();
  EXPECT_THAT(results(sum, 1), ElementsAre(50'005'000));
}

TEST_F(queue_test, an_empty_command_still_passes_on_its_dependencies) {
  int* const number = shared<int>();
  gate start(q);
  const sycl::event first = append(q, number, 1, {start.passed});
  const sycl::event no_items = q.parallel_for(0, first, [=](sycl::id<1>) { *number = -1; });
  const sycl::event no_bytes = q.memcpy(nullptr, nullptr, 0, no_items);
  append(q, number, 2, {q.submit([&](sycl::handler& h) { h.depends_on(no_bytes); })});
  start.open();
  EXPECT_THAT(results(number, 1), ElementsAre(12));
}

TEST_F(queue_test, profiling_times_follow_the_order_of_the_commands) {
  using namespace sycl::info::event_profiling;
  sycl::queue timed(q.get_device(),
                    {sycl::property::queue::enable_profiling(), sycl::property::queue::in_order()});
  int* const number = shared<int>();
  std::uint64_t earlier_start = 0;
  for (const sycl::event& e :
       {append(timed, number, 1), timed.memset(number, 0, 4), append_on_host(timed, number, 1)}) {
    EXPECT_LE(e.get_profiling_info<command_submit>(), e.get_profiling_info<command_start>());
    EXPECT_LE(e.get_profiling_info<command_start>(), e.get_profiling_info<command_end>());
    EXPECT_LT(earlier_start, e.get_profiling_info<command_end>());
    earlier_start = e.get_profiling_info<command_start>();
  }
  EXPECT_TRUE(is_refused([&] { append(q, number, 1).get_profiling_info<command_end>(); }, errc::invalid,
                         {"enable_profiling"}));
}

TEST_F(queue_test, a_command_with_a_stream_is_timed_and_not_the_printing) {
  using namespace sycl::info::event_profiling;
  sycl::queue timed(q.get_device(), sycl::property::queue::enable_profiling());
  const sycl::event e = timed.submit([](sycl::handler& h) {
    const sycl::stream unused(16, 16, h);
    h.host_task([] { std::this_thread::sleep_for(std::chrono::milliseconds(20)); });
  });
  EXPECT_LE(e.get_profiling_info<command_submit>(), e.get_profiling_info<command_start>());
  EXPECT_GE(e.get_profiling_info<command_end>() - e.get_profiling_info<command_start>(), 19'000'000U);
}

TEST_F(queue_test, a_host_task_lets_go_of_its_captures_before_a_wait_for_it_ends) {
  std::atomic<bool> is_freed{false};
  std::promise<void> submitted;
  q.submit([&](sycl::handler& group) {
    const std::shared_ptr<void> slow(nullptr, [&](void*) {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
      is_freed = true;
    });
    group.host_task([slow, &submitted] { submitted.get_future().wait(); });
  });
  submitted.set_value();
  q.wait();
  EXPECT_TRUE(is_freed);
}

TEST_F(queue_test, what_a_host_task_captured_may_wait_for_it_and_its_successors_when_destroyed) {
  std::promise<void> submitted;
  std::promise<int> seen;
  int value = 0;
  const sycl::event first = q.submit([&](sycl::handler& group) {
    const std::shared_ptr<void> waiter(nullptr, [&](void*) {
      q.wait();
      seen.set_value(value);
    });
    group.host_task([waiter, &submitted] { submitted.get_future().wait(); });
  });
  q.submit([&](sycl::handler& group) {
    group.depends_on(first);
    group.host_task([&] { value = 7; });
  });
  std::future<int> answer = seen.get_future();
  submitted.set_value();
  EXPECT_EQ(answer.get(), 7);
}

TEST_F(queue_test, a_host_tasks_exception_reaches_the_queues_handler_or_else_the_contexts_once) {
  std::vector<std::string> seen;
  const auto recorder = [&seen](const std::string& owner) {
    return [&seen, owner](const sycl::exception_list& errors) {
      for (const std::exception_ptr& error : errors) {
        EXPECT_THROW(std::rethrow_exception(error), std::domain_error);
        seen.push_back(owner);
      }
    };
  };
  const sycl::context context(q.get_device(), recorder("context"));
  for (sycl::queue queue :
       {sycl::queue(context, q.get_device(), recorder("queue")), sycl::queue(context, q.get_device())}) {
    queue.submit([](sycl::handler& h) { h.host_task([] { throw std::domain_error("mine"); }); }).wait();
    seen.emplace_back("waited");
    queue.throw_asynchronous();
    queue.wait_and_throw();
  }
  EXPECT_THAT(seen, ElementsAre("waited", "queue", "waited", "context"));
}

TEST_F(queue_test, an_event_delivers_the_errors_of_every_queue_that_it_depended_on_and_of_no_other) {
  std::vector<std::string> seen;
  const auto named = [&](const char* name) {
    return sycl::queue(q.get_device(),
                       [&seen, name](const sycl::exception_list&) { seen.emplace_back(name); });
  };
  const auto fail = [](sycl::handler& h) { h.host_task([] { throw std::runtime_error("lost"); }); };
  sycl::queue by_event = named("by event");
  sycl::queue by_buffer = named("by buffer");
  sycl::queue unrelated = named("unrelated");
  unrelated.submit(fail).wait();
  sycl::buffer<int> data(1);
  by_buffer
      .submit([&](sycl::handler& h) {
        const sycl::accessor access(data, h, sycl::write_only_host_task);
        fail(h);
      })
      .wait();
  sycl::event failed = by_event.submit(fail);
  failed.wait();
  // The queue between is gone by the time of the wait.
  sycl::event between = named("between").single_task(failed, [] {});
  const sycl::event last = q.submit([&](sycl::handler& h) {
    h.depends_on(std::exchange(between, {}));
    h.fill(sycl::accessor(data, h), 1);
  });
  q.wait();
  last.wait_and_throw();
  EXPECT_THAT(seen, testing::UnorderedElementsAre("by event", "by buffer"));
  unrelated.throw_asynchronous();
  EXPECT_EQ(seen.back(), "unrelated");
}

TEST_F(queue_test, a_refused_command_group_queues_nothing) {
  int* const number = shared<int>();
  const auto two_commands = [=](sycl::handler& h) {
    h.single_task([=] { *number = 9; });
    h.memset(number, 1, 4);
  };
  EXPECT_TRUE(is_refused([&] { q.submit(two_commands); }, errc::invalid, {"one kernel", "second"}));
  append(q, number, 1);
  EXPECT_THAT(results(number, 1), ElementsAre(1));
}

TEST_F(queue_test, a_bad_launch_names_the_kernel_and_the_sizes) {
  const auto launch = [&](sycl::nd_range<2> space) {
    return [&, space] { q.parallel_for<class misfit>(space, [](sycl::nd_item<2>) {}); };
  };
  EXPECT_TRUE(
      is_refused(launch({{8, 10}, {2, 4}}), errc::nd_range, {"misfit", "{8, 10}", "{2, 4}", "multiple"}));
  EXPECT_TRUE(is_refused(launch({{8, 8}, {0, 4}}), errc::nd_range, {"{0, 4}"}));
  EXPECT_TRUE(is_refused(launch({{512, 512}, {512, 512}}), errc::nd_range, {"smaller work-groups"}));
  EXPECT_TRUE(is_refused(launch({{1, std::size_t(-4)}, {1, 1}}), errc::nd_range, {"negative"}));
}

TEST_F(queue_test, a_local_accessor_is_refused_without_work_groups) {
  const auto launch = [&] {
    q.submit([](sycl::handler& h) {
      const sycl::local_accessor<int> tile(4, h);
      h.parallel_for(4, [=](sycl::id<1> i) { tile[i] = 1; });
    });
  };
  EXPECT_TRUE(is_refused(launch, errc::kernel_argument, {"local_accessor", "nd_range"}));
}

// Work-group scratch memory.

/// Each group reverses its ids through scratch memory, beside a local accessor of `accessor_bytes`.
void reverse_in_scratch(sycl::queue& queue, int* out, std::size_t scratch_bytes, std::size_t accessor_bytes) {
  oneapi::submit(queue, [&](sycl::handler& h) {
    const sycl::local_accessor<char> other(accessor_bytes, h);
    const oneapi::launch_config config{sycl::nd_range<1>(8, 4),
                                       oneapi::properties{oneapi::work_group_scratch_size{scratch_bytes}}};
    oneapi::nd_launch(h, config, [=](sycl::nd_item<1> item) {
      const std::size_t mine = item.get_local_id(0);
      static_cast<int*>(oneapi::get_work_group_scratch_memory())[mine] = item.get_global_id(0);
      for (std::size_t i = mine; i < other.size(); i += 4) other[i] = -1;
      sycl::group_barrier(item.get_group());
      out[item.get_global_id(0)] = static_cast<int*>(oneapi::get_work_group_scratch_memory())[3 - mine];
    });
  });
}

TEST_F(queue_test, scratch_memory_is_separate_and_may_fill_the_local_memory_exactly) {
  const std::size_t capacity = q.get_device().get_info<sycl::info::device::local_mem_size>();
  int* const out = shared<int>(8);
  for (const auto& [scratch, accessor] :
       {std::pair<std::size_t, std::size_t>{16, 5}, {capacity, 0}, {16, capacity - 16}}) {
    reverse_in_scratch(q, out, scratch, accessor);
    EXPECT_THAT(results(out, 8), ElementsAre(3, 2, 1, 0, 7, 6, 5, 4)) << scratch;
    std::fill_n(out, 8, 0);
  }
}

TEST_F(queue_test, too_much_local_memory_is_refused_whatever_its_source) {
  const std::size_t capacity = q.get_device().get_info<sycl::info::device::local_mem_size>();
  for (const auto& sizes :
       {std::pair<std::size_t, std::size_t>{capacity + 1, 0}, {17, capacity - 16}, {SIZE_MAX, 16}}) {
    EXPECT_TRUE(is_refused([&] { reverse_in_scratch(q, nullptr, sizes.first, sizes.second); },
                           errc::memory_allocation,
                           {"exceeds", std::to_string(capacity), std::to_string(sizes.first)}));
  }
}

[[gnu::noinline]] bool reaches_scratch() { return oneapi::get_work_group_scratch_memory() != nullptr; }

TEST_F(queue_test, a_kernel_that_can_reach_scratch_memory_needs_a_size_which_may_be_zero) {
  int* const ran = shared<int>(2);
  const auto body = [=](sycl::nd_item<1> item) {
    ran[item.get_global_id(0)] = ran[0] < 0 ? reaches_scratch() : 2;
  };
  const sycl::nd_range<1> space(1, 1);
  EXPECT_TRUE(
      is_refused([&] { q.parallel_for(space, body); }, errc::memory_allocation, {"work_group_scratch_size"}));
  EXPECT_TRUE(is_refused([&] { q.single_task([=] { *ran = reaches_scratch(); }); }, errc::memory_allocation,
                         {"no size"}));

  const oneapi::launch_config empty{space, oneapi::properties{oneapi::work_group_scratch_size{0}}};
  oneapi::nd_launch(q, empty, body);
  const oneapi::launch_config unused{space, oneapi::properties{oneapi::work_group_scratch_size{64}}};
  oneapi::nd_launch(q, unused, [=](sycl::nd_item<1>) { ran[1] = 2; });
  EXPECT_THAT(results(ran, 2), Each(2));
}

TEST_F(queue_test, the_enqueue_functions_take_reductions_after_the_kernel) {
  sycl::queue ordered(q.get_device(), sycl::property::queue::in_order());
  int* const values = shared<int>(101);
  int* const sum = values + 100;
  oneapi::fill(ordered, values, 2, 100);
  oneapi::single_task(ordered, [=] { values[0] = 5; });
  oneapi::parallel_for(
      ordered, sycl::range(100), [=](sycl::id<1> i, auto& total) { total += values[i]; },
      sycl::reduction(sum, sycl::plus<>()));
  oneapi::submit_with_event(ordered, [&](sycl::handler& h) { oneapi::copy(h, sum, values, 1); }).wait();
  EXPECT_EQ(values[0], 203);
}

TEST_F(queue_test, a_generic_lambda_may_be_the_handler_after_a_device_or_a_selector) {
  std::size_t errors = 0;
  const auto count = [&](const auto& list) { errors += list.size(); };
  for (sycl::queue queue : {sycl::queue(q.get_device(), count),
                            sycl::queue(sycl::default_selector_v, count, sycl::property::queue::in_order()),
                            sycl::queue(q.get_context(), sycl::default_selector_v, count)}) {
    queue.submit([](sycl::handler& h) { h.host_task([] { throw std::runtime_error("lost"); }); });
    queue.wait_and_throw();
  }
  EXPECT_EQ(errors, 3U);
}

TEST_F(queue_test, parallel_for_follows_a_named_initializer_list_of_events) {
  int* const number = shared<int>();
  const auto earlier = {append_on_host(q, number, 1)};
  q.parallel_for(1, earlier, [=](sycl::id<1>) { *number = *number * 10 + 2; }).wait();
  EXPECT_EQ(*number, 12);
}

TEST_F(queue_test, commands_that_touch_the_same_memory_keep_their_order_without_naming_dependencies) {
  constexpr std::size_t size = std::size_t{1} << 18;
  constexpr std::size_t parts = 8;
  auto* const memory = sycl::malloc_device<unsigned>(size * parts, q);
  std::vector<unsigned> expected(parts, 1);
  q.fill(memory, 1U, size * parts);
  std::mt19937 random(1);
  for (int step = 0; step < 100; ++step) {
    const std::size_t to = random() % parts;
    const std::size_t from = (to + 1 + random() % (parts - 1)) % parts;
    if (random() % 4 == 0) {
      q.copy(memory + from * size, memory + to * size, size);
      expected[to] = expected[from];
      continue;
    }
    q.parallel_for(256, [=](std::size_t first) {
      for (std::size_t i = first; i < size; i += 256)
        memory[to * size + i] += 3 * memory[from * size + i] + 1;
    });
    expected[to] += 3 * expected[from] + 1;
  }
  std::vector<unsigned> found(size * parts);
  q.copy(memory, found.data(), found.size()).wait();
  for (std::size_t part = 0; part < parts; ++part)
    EXPECT_EQ(std::count(&found[part * size], &found[part * size] + size, expected[part]), size) << part;
  sycl::free(memory, q);
}

}  // namespace
