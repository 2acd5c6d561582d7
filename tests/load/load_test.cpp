// The runtime under many threads, many commands and long chains.
#ifdef __x86_64__
#include "load/instruction_count.hpp"
#endif

#include <sycl/sycl.hpp>

#include <gtest/gtest.h>
#include <malloc.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <functional>
#include <future>
#include <optional>
#include <random>
#include <thread>
#include <vector>

namespace {

constexpr int million = 1'000'000;

sycl::queue ordered_queue() { return sycl::queue(sycl::property::queue::in_order{}); }

// The additions are not atomic, so two commands that overlap when they should not lose one.

sycl::event add_one(sycl::queue& queue, int* counter, const sycl::event& after = {}) {
  return queue.single_task(after, [=] { ++*counter; });
}

void add_one(sycl::queue& queue, sycl::buffer<int>& counter) {
  queue.submit([&](sycl::handler& group) {
    const sycl::accessor value(counter, group);
    group.single_task([=] { ++value[0]; });
  });
}

void read(sycl::queue& queue, sycl::buffer<int>& counter) {
  queue.submit([&](sycl::handler& group) {
    const sycl::accessor value(counter, group, sycl::read_only);
    group.single_task([=] { static_cast<void>(value[0]); });
  });
}

int value_of(sycl::queue& queue, const int* counter) {
  int value = 0;
  queue.copy(counter, &value, 1).wait();
  return value;
}

int* zeros(sycl::queue& queue, std::size_t count) {
  int* const made = sycl::malloc_device<int>(count, queue);
  queue.fill(made, 0, count).wait();
  return made;
}

sycl::buffer<int> zero_buffer(std::size_t count = 1) {
  const std::vector<int> initial(count);
  return {initial.begin(), initial.end()};
}

struct shared_counter {
  sycl::buffer<int> buffer = zero_buffer();
  std::atomic<int> expected{0};
};

struct shared_state {
  sycl::queue unordered;
  sycl::queue ordered = ordered_queue();
  std::array<shared_counter, 4> counters;
};

/// One thread's random mix of commands. Each step submits one.
class submitter {
public:
  submitter(shared_state& shared, unsigned seed) : shared_(shared), random_(seed) {}

  void run(int steps) {
    for (int step = 0; step < steps; ++step) {
      take_step();
      if (random_() % 256 == 0) any_queue().wait();
      if (random_() % 512 == 0) add_on_this_thread();
      if (random_() % 1024 == 0) sycl::free(sycl::malloc_device<int>(1 + random_() % 1000, own_), own_);
    }
    chain_.wait();
    own_.wait();
    EXPECT_EQ(value_of(own_, chained_), chain_length_);
    EXPECT_EQ(value_of(own_, wide_), wide_launches_);
    EXPECT_EQ(value_of(own_, wide_ + wide_items - 1), wide_launches_);
    sycl::free(chained_, own_);
    sycl::free(wide_, own_);
  }

private:
  /// Enough that the CPU device shares a launch among its threads.
  static constexpr std::size_t wide_items = 1 << 16;

  void take_step() {
    const unsigned choice = random_() % 100;
    if (choice < 45) {
      chain_ = add_one(any_queue(), chained_, chain_);
      ++chain_length_;
    } else if (choice < 70) {
      add_one(any_queue(), counter_to_raise());
    } else if (choice < 85) {
      read(any_queue(), any_counter().buffer);
    } else if (choice < 93) {
      add_to_two();
    } else if (choice < 96) {
      add_in_host_task();
    } else if (choice < 98) {
      use_short_lived_buffer();
    } else {
      own_.parallel_for(wide_items, [wide = wide_](sycl::id<1> i) { ++wide[i]; });
      ++wide_launches_;
    }
  }

  sycl::queue& any_queue() { return *std::array{&own_, &shared_.unordered, &shared_.ordered}[random_() % 3]; }
  shared_counter& any_counter() { return shared_.counters[random_() % shared_.counters.size()]; }
  sycl::buffer<int>& counter_to_raise() {
    shared_counter& chosen = any_counter();
    ++chosen.expected;
    return chosen.buffer;
  }

  /// Threads name the same buffers in either order, or one twice.
  void add_to_two() {
    any_queue().submit([&](sycl::handler& group) {
      const sycl::accessor first(counter_to_raise(), group);
      const sycl::accessor second(counter_to_raise(), group);
      group.single_task([=] {
        ++first[0];
        ++second[0];
      });
    });
  }

  void add_in_host_task() {
    any_queue().submit([&](sycl::handler& group) {
      const sycl::accessor value(counter_to_raise(), group, sycl::read_write_host_task);
      group.host_task([=] { ++value[0]; });
    });
  }

  void add_on_this_thread() { ++sycl::host_accessor(counter_to_raise())[0]; }

  void use_short_lived_buffer() {
    int value = 41;
    {
      sycl::buffer<int> borrowed(&value, 1);
      add_one(any_queue(), borrowed);
    }
    EXPECT_EQ(value, 42);
  }

  shared_state& shared_;
  std::minstd_rand random_;
  sycl::queue own_ = ordered_queue();
  int* const chained_ = zeros(own_, 1);
  int* const wide_ = zeros(own_, wide_items);
  sycl::event chain_;
  int chain_length_ = 0;
  int wide_launches_ = 0;
};

std::size_t heap_bytes() {
  const auto heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

TEST(Load, EightThreadsMakeAMillionMixedSubmissionsWithRightResultsAndFlatMemory) {
  constexpr int threads = 8;
  constexpr int rounds = 10;
  shared_state shared;
  std::vector<std::size_t> heap;
  for (unsigned round = 0; round < rounds; ++round) {
    std::vector<std::jthread> running(threads);
    for (unsigned i = 0; i < threads; ++i) {
      running[i] = std::jthread([&shared, seed = 1 + round * threads + i] {
        submitter(shared, seed).run(million / threads / rounds);
      });
    }
    running.clear();
    for (shared_counter& counter : shared.counters) {
      ASSERT_EQ(sycl::host_accessor(counter.buffer)[0], counter.expected);
    }
    heap.push_back(heap_bytes());
  }
  // Less than a byte for each submission since the second round, by which every kernel has been loaded.
  EXPECT_LT(heap.back(), heap[1] + million / 2);
}

TEST(Load, AChainOfAMillionCommandsThatAllWaitForTheFirstRunsInOrder) {
  sycl::queue queue;
  int* const counter = zeros(queue, 1);
  std::promise<void> go;
  sycl::event last =
      queue.submit([&](sycl::handler& group) { group.host_task([&] { go.get_future().wait(); }); });
  int host_tasks = 0;
  for (int i = 1; i <= million; ++i) {
    last = add_one(queue, counter, last);
    if (i % 1000 != 0) continue;
    last = queue.submit([&](sycl::handler& group) {
      group.depends_on(last);
      group.host_task([&host_tasks, i] { host_tasks += host_tasks + 1 == i / 1000; });
    });
  }
  go.set_value();
  last.wait();
  EXPECT_EQ(value_of(queue, counter), million);
  EXPECT_EQ(host_tasks, 1000);
  sycl::free(counter, queue);
}

TEST(Load, AChainOfAMillionCommandsOnOneBufferKeepsNoHistory) {
  sycl::queue queue;
  sycl::buffer<int> counter = zero_buffer();
  add_one(queue, counter);
  const std::size_t before = heap_bytes();
  for (int i = 1; i < million; ++i) add_one(queue, counter);
  // A driver holds the commands that it has yet to run.
  queue.wait();
  EXPECT_LT(heap_bytes(), before + million);
  EXPECT_EQ(sycl::host_accessor(counter)[0], million);
}

TEST(Load, MoreHostTasksThanThreadsCanBlockAtOnceAndAllRun) {
  sycl::queue queue;
  std::promise<void> go;
  const std::shared_future<void> gone = go.get_future();
  std::atomic<int> ran = 0;
  for (int i = 0; i < 1000; ++i) {
    queue.submit([&](sycl::handler& group) {
      group.host_task([&ran, gone] {
        gone.wait();
        ++ran;
      });
    });
  }
  go.set_value();
  queue.wait();
  EXPECT_EQ(ran, 1000);
}

/// Takes some milliseconds, and then writes 1.
sycl::event slowly_set(sycl::queue& queue, int* flag) {
  return queue.single_task([=] {
    volatile int steps = 0;
    while (steps < million) steps = steps + 1;
    *flag = 1;
  });
}

TEST(Load, AHostTaskFollowsABarrierThatAKernelHasPassedAlready) {
  sycl::queue queue;
  int* const values = sycl::malloc_host<int>(2, queue);
  add_one(queue, values + 1).wait();
  values[0] = 0;
  slowly_set(queue, values);
  queue.ext_oneapi_submit_barrier();
  add_one(queue, values + 1);
  int seen = 0;
  queue.submit([&](sycl::handler& group) { group.host_task([&] { seen = values[0]; }); });
  queue.wait();
  EXPECT_EQ(seen, 1);
  sycl::free(values, queue);
}

TEST(Load, OnTheCpuACommandsTimeLeavesOutItsWaitBehindAnotherQueue) {
  using namespace sycl::info::event_profiling;
  sycl::queue first(sycl::property::queue::enable_profiling{});
  sycl::queue second(sycl::property::queue::enable_profiling{});
  if (first.get_backend() != sycl::backend::ext_spoke_cpu) GTEST_SKIP() << "queues run side by side";
  int* const flags = zeros(first, 2);
  const sycl::event earlier = slowly_set(first, flags);
  const sycl::event later = slowly_set(second, flags + 1);
  EXPECT_GE(later.get_profiling_info<command_start>(), earlier.get_profiling_info<command_end>());
  sycl::free(flags, first);
}

// Only x86 lets a program step through itself.
#ifdef __x86_64__
/// Counts the instructions of a submission when the runtime holds some number of things, and ten times as
/// many. A host accessor holds every command back, so that none is run, or forgotten, meanwhile.
class Cost : public testing::Test {
protected:
  void TearDown() override {
    hold.reset();
    ordered.wait();
    unordered.wait();
  }

  static void expect_flat(int few, const std::function<void()>& grow, const std::function<void()>& submit) {
    const auto cost_after = [&](int more) {
      for (int i = 0; i < more; ++i) grow();
      // A list that doubles now and then makes one submission dear.
      std::array<std::uint64_t, 3> samples{};
      for (std::uint64_t& sample : samples) sample = spoke::test::instructions_for(submit);
      return std::ranges::min(samples);
    };
    submit();
    const std::uint64_t with_few = cost_after(few);
    const std::uint64_t with_many = cost_after(9 * few);
    RecordProperty("instructions", std::to_string(with_few) + " then " + std::to_string(with_many));
    EXPECT_GT(with_few, 100);
    EXPECT_LT(with_many, with_few + with_few / 3);
  }
  static void expect_flat(const std::function<void()>& submit) { expect_flat(1000, submit, submit); }

  void SetUp() override { add_one(ordered, held); }

  sycl::queue ordered = ordered_queue();
  sycl::queue unordered;
  sycl::buffer<int> held = zero_buffer();
  std::optional<sycl::host_accessor<int>> hold{held};
};

TEST_F(Cost, OfACommandIsFlatInTheCommandsAheadOfIt) {
  expect_flat([&] { ordered.single_task([] {}); });
}

TEST_F(Cost, OfAWriteIsFlatInTheWritesAheadOfIt) {
  expect_flat([&] { add_one(unordered, held); });
}

TEST_F(Cost, OfAReadIsFlatInTheOtherReaders) {
  expect_flat([&] { read(unordered, held); });
}

TEST_F(Cost, OfABarrierIsFlatInTheCommandsBeforeTheLastBarrier) {
  expect_flat(
      200, [&] { read(unordered, held), unordered.ext_oneapi_submit_barrier(); },
      [&] { unordered.ext_oneapi_submit_barrier(); });
}

TEST_F(Cost, OfACommandIsFlatInTheBuffers) {
  std::vector<sycl::buffer<int>> buffers;
  expect_flat(
      300, [&] { add_one(ordered, buffers.emplace_back(sycl::range<1>(1))); },
      [&] { add_one(ordered, held); });
}

TEST_F(Cost, OfACommandIsFlatInTheSubBuffers) {
  constexpr std::size_t part = 1024;
  sycl::buffer<int> whole{sycl::range<1>(part * 3001)};
  sycl::buffer<int> first(whole, 0, part);
  std::size_t parts = 0;
  const auto use_another = [&] {
    sycl::buffer<int> another(whole, ++parts * part, part);
    add_one(ordered, another);
  };
  expect_flat(300, use_another, [&] { add_one(ordered, first); });
}

template <int Number>
void launch_numbered(sycl::queue& queue) {
  queue.single_task([] {});
}

TEST_F(Cost, OfALaunchIsFlatInTheKernels) {
  const auto kernels = []<int... Numbers>(std::integer_sequence<int, Numbers...>) {
    return std::array{launch_numbered<Numbers>...};
  }(std::make_integer_sequence<int, 20>());
  std::size_t used = 0;
  expect_flat(2, [&] { kernels.at(used++)(ordered); }, [&] { kernels[0](ordered); });
}
#endif

}  // namespace
