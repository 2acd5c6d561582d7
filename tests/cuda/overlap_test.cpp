// Which of a queue's commands the driver is allowed to run side by side.
#include "cuda/fake_driver.hpp"
#include "support/device_test.hpp"

#include <random>

namespace {

using fake_cuda::driver;
using std::size_t;

/// Of these, a copy is large enough to overlap.
constexpr size_t part_size = size_t{1} << 18;
constexpr size_t part_count = 12;

class overlap : public device_test {
protected:
  void SetUp() override { *driver() = {}; }
  void TearDown() override {
    any_order.wait();
    sycl::free(memory, q);
    device_test::TearDown();
  }

  int* part(size_t number) const { return memory + number * part_size; }

  /// Few work-items, each with a loop.
  static sycl::event add(sycl::queue& on, int* to, const int* from) {
    return on.parallel_for(64, [=](size_t first) {
      for (size_t i = first; i < part_size; i += 64) to[i] += from[i];
    });
  }

  static bool follows(size_t later, size_t earlier) {
    return driver()->operations.at(later).follows(driver()->operations.at(earlier));
  }

  sycl::queue any_order{q.get_device()};
  int* const memory = sycl::malloc_device<int>(part_size * part_count, q);
};

TEST_F(overlap, kernels_that_only_share_what_they_read_run_side_by_side) {
  for (const size_t to : {1, 2, 3}) add(any_order, part(to), part(0));
  add(any_order, part(1), part(3));
  EXPECT_FALSE(follows(1, 0) || follows(2, 0) || follows(2, 1) || follows(3, 1));
  EXPECT_TRUE(follows(3, 0) && follows(3, 2));
}

TEST_F(overlap, a_copy_runs_beside_a_kernel_that_fills_the_gpu) {
  any_order.parallel_for(part_size, [to = part(0)](size_t i) { ++to[i]; });
  any_order.parallel_for(part_size, [to = part(1)](size_t i) { --to[i]; });
  any_order.copy(part(2), part(3), part_size);
  EXPECT_TRUE(follows(1, 0));
  EXPECT_FALSE(follows(2, 0));
}

TEST_F(overlap, an_in_order_queue_keeps_its_order) {
  sycl::queue in_order(q.get_device(), sycl::property::queue::in_order());
  for (const size_t to : {1, 2}) add(in_order, part(to), part(0));
  EXPECT_TRUE(follows(1, 0));
}

TEST_F(overlap, a_kernel_keeps_its_place_if_it_follows_pointers_or_signals) {
  add(any_order, part(1), part(0));
  any_order.single_task([table = reinterpret_cast<int**>(part(2))] { **table = 1; });
  add(any_order, part(3), part(0));
  any_order.single_task([flag = part(4)] {
    sycl::atomic_ref<int, sycl::memory_order::acq_rel, sycl::memory_scope::system>(*flag).store(1);
  });
  EXPECT_TRUE(follows(1, 0) && follows(2, 1) && follows(3, 2));
}

TEST_F(overlap, the_native_stream_follows_earlier_commands_and_takes_all_later_ones) {
  for (const size_t to : {1, 2}) add(any_order, part(to), part(0));
  const void* const stream = sycl::get_native<sycl::backend::ext_oneapi_cuda>(any_order);
  for (const size_t to : {3, 4}) add(any_order, part(to), part(0));
  EXPECT_TRUE(follows(2, 0) && follows(2, 1));
  EXPECT_EQ(driver()->operations[2].stream, stream);
  EXPECT_EQ(driver()->operations[3].stream, stream);
}

TEST_F(overlap, random_commands_keep_every_order_that_could_be_seen) {
  struct submitted {
    size_t to;
    size_t from;
    std::optional<sycl::event> done;
  };
  std::mt19937 random(1);
  std::vector<submitted> all;
  size_t overlaps = 0;
  for (size_t step = 0; step < 1000; ++step) {
    // Some stretches use few parts, so that nothing can overlap for a while.
    const size_t parts = step / 100 % 3 == 1 ? 2 : part_count;
    const size_t to = random() % parts;
    size_t from = (to + 1 + random() % (parts - 1)) % parts;
    sycl::event done;
    switch (random() % 4) {
      case 0: done = any_order.copy(part(from), part(to), part_size); break;
      case 1: done = any_order.fill(part(from = to) + part_size - 1, 1, 1); break;
      default: done = add(any_order, part(to), part(from));
    }
    all.push_back({to, from, random() % 4 == 0 ? std::optional(done) : std::nullopt});
    ASSERT_EQ(driver()->operations.size(), all.size());
    for (size_t earlier = 0; earlier < step; ++earlier) {
      if (all[earlier].to == to || all[earlier].to == from || all[earlier].from == to)
        ASSERT_TRUE(follows(step, earlier)) << step << " passed " << earlier;
    }
    overlaps += step != 0 && !follows(step, step - 1) ? 1 : 0;

    const size_t awaited = step - random() % std::min<size_t>(step + 1, 8);
    if (!all[awaited].done && random() % 32 != 0) continue;
    all[awaited].done ? all[awaited].done->wait() : any_order.wait();
    for (size_t earlier = 0; earlier <= awaited; ++earlier)
      ASSERT_TRUE(driver()->host.follows(driver()->operations[earlier])) << "a wait missed " << earlier;
  }
  EXPECT_GT(overlaps, 100U);
}

TEST_F(overlap, every_later_command_follows_what_one_awaited_in_another_queue) {
  sycl::queue other(q.get_device());
  for (const size_t to : {1, 2}) add(any_order, part(to), part(0));
  any_order.ext_oneapi_submit_barrier({add(other, part(3), part(0))});
  for (const size_t to : {4, 5}) add(any_order, part(to), part(3));
  EXPECT_TRUE(follows(3, 2) && follows(4, 2));
  other.wait();
}

}  // namespace
