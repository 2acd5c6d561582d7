// Work-items that update or wait for what others, or the host, write.
#include "kernels/kernel_test.hpp"

namespace {

using sycl::memory_order;
using sycl::memory_scope;
using testing::Each;

using waiting = kernel_test;

template <memory_scope Scope = memory_scope::device, memory_order Order = memory_order::acq_rel>
using atomic = sycl::atomic_ref<int, Order, Scope>;

TEST_F(waiting, updates_of_global_memory_with_a_work_groups_scope_are_not_lost_between_groups) {
  if (q.get_backend() == sycl::backend::ext_spoke_check) GTEST_SKIP() << "by the standard, this is a race";
  constexpr int groups = 20'000;
  constexpr int width = 64;
  int* const bins = sycl::malloc_device<int>(width, q);
  q.fill(bins, 0, width).wait();
  for (int round = 0; round < 20; ++round) {
    q.parallel_for(sycl::nd_range<1>(std::size_t{groups} * width, width), [=](sycl::nd_item<1> item) {
       const atomic<memory_scope::work_group, memory_order::relaxed> bin(bins[item.get_local_id(0)]);
       // Using the result keeps a thread from combining its updates.
       if (bin.fetch_add(1) < 0) bin.store(0);
     }).wait();
  }
  std::vector<int> found(width);
  q.copy(bins, found.data(), width).wait();
  EXPECT_THAT(found, Each(20 * groups));
  sycl::free(bins, q);
}

class locks : public kernel_test {
protected:
  /// `take` and `give` get two words. A reduction makes the work-items meet in sub-groups.
  template <typename Take, typename Give>
  void expect_exclusion(Take take, Give give) {
    if (q.get_backend() != sycl::backend::ext_spoke_cpu && q.get_backend() != sycl::backend::ext_oneapi_cuda)
      GTEST_SKIP() << "another driver may run a sub-group's work-items in step";
    constexpr int count = 1000;
    int* const words = shared<int>(4096);
    int* const visits = shared<int>(1);
    const auto increment = [=] {
      take(words);
      words[2] = words[2] + 1;
      give(words);
    };
    q.parallel_for(count, [=](sycl::id<1>) { increment(); }).wait();
    q.parallel_for(count, sycl::reduction(visits, sycl::plus<>()), [=](sycl::id<1>, auto& sum) {
       increment();
       sum += 1;
     }).wait();
    q.parallel_for(sycl::nd_range<1>(128, 64), [=](sycl::nd_item<1> item) {
       for (int round = 0; round < 3; ++round) {
         if (sycl::reduce_over_group(item.get_sub_group(), 1, sycl::plus<>()) > 0) increment();
       }
     }).wait();
    EXPECT_EQ(words[2], 2 * count + 3 * 128);
    EXPECT_EQ(*visits, count);
  }

  static constexpr auto clear = [](int* words) { atomic<>(*words).store(0); };
};

TEST_F(locks, may_be_taken_by_an_exchange) {
  expect_exclusion(
      [](int* words) {
        while (atomic<>(*words).exchange(1) != 0) {
        }
      },
      clear);
}

TEST_F(locks, may_be_taken_by_a_comparison) {
  expect_exclusion(
      [](int* words) {
        for (int free = 0; !atomic<>(*words).compare_exchange_strong(free, 1);) free = 0;
      },
      clear);
}

TEST_F(locks, may_be_taken_by_setting_a_bit) {
  expect_exclusion(
      [](int* words) {
        while ((atomic<>(*words).fetch_or(1) & 1) != 0) {
        }
      },
      clear);
}

TEST_F(locks, may_be_taken_by_a_ticket) {
  expect_exclusion(
      [](int* words) {
        const int ticket = atomic<>(words[0]).fetch_add(1);
        while (atomic<>(words[1]).load() != ticket) {
        }
      },
      [](int* words) { atomic<>(words[1]).fetch_add(1); });
}

class handshake : public kernel_test {
protected:
  using flag = atomic<memory_scope::system>;

  void SetUp() override {
    if (q.get_backend() != sycl::backend::ext_spoke_cpu && q.get_backend() != sycl::backend::ext_oneapi_cuda)
      GTEST_SKIP() << "another driver may start a kernel only when it is waited for";
    go = sycl::malloc_host<int>(1, q);
  }
  void TearDown() override {
    sycl::free(go, q);
    kernel_test::TearDown();
  }

  sycl::event hold() {
    flag(*go).store(0);
    return ordered.single_task([go = go] {
      while (flag(*go).load() == 0) {
      }
    });
  }

  sycl::queue ordered{q.get_context(), q.get_device(), sycl::property::queue::in_order()};
  int* go = nullptr;
};

TEST_F(handshake, a_kernel_may_wait_for_its_submitter_however_short_its_last_run_was) {
  for (int round = 0; round < 100; ++round) {
    const sycl::event held = hold();
    EXPECT_FALSE(ordered.khr_empty());
    flag(*go).store(1);
    held.wait();
  }
  EXPECT_TRUE(ordered.khr_empty());
}

TEST_F(handshake, the_cpu_takes_any_number_of_commands_behind_such_a_kernel) {
  if (!q.get_device().is_cpu()) GTEST_SKIP() << "a GPU's driver holds a limited number";
  int* const total = shared<int>();
  hold();
  for (int command = 0; command < 3000; ++command) ordered.single_task([=] { ++*total; });
  flag(*go).store(1);
  ordered.wait();
  EXPECT_EQ(*total, 3000);
}

TEST_F(handshake, waiting_for_an_earlier_command_does_not_run_such_a_kernel) {
  int* const data = shared<int>(1 << 16);
  for (int round = 0; round < 300; ++round) {
    const sycl::event earlier = ordered.fill(data, round, 1 << 16);
    hold();
    earlier.wait();
    flag(*go).store(1);
    ordered.wait();
  }
  EXPECT_EQ(*data, 299);
}

TEST_F(handshake, reductions_behind_such_a_kernel_may_need_more_and_more_memory) {
  int* const sum = shared<int>();
  const auto count_groups = [&](std::size_t groups) {
    ordered.parallel_for(sycl::nd_range<1>(groups, 1), sycl::reduction(sum, sycl::plus<>()),
                         [](sycl::nd_item<1>, auto& part) { ++part; });
  };
  if (!q.get_device().is_cpu()) GTEST_SKIP() << "a GPU's driver waits for the device to load a variant";
  count_groups(1);
  hold();
  count_groups(1 << 20);
  flag(*go).store(1);
  ordered.wait();
  EXPECT_EQ(*sum, 1 + (1 << 20));
}

}  // namespace
