// What the CUDA backend asks of the driver, seen from a fake one.
#include "cuda/fake_driver.hpp"
#include "support/device_test.hpp"

#include <cstdlib>
#include <numeric>
#include <optional>
#include <thread>

namespace {

using fake_cuda::driver;
using spoke::backend::cuda::status;
using std::size_t;
using testing::ElementsAre;
using testing::EndsWith;

/// Fills the fake GPU with coarse threads.
constexpr size_t large = size_t{1} << 20;

class cuda_backend : public device_test {
protected:
  void SetUp() override { *driver() = {}; }
  void TearDown() override {
    driver()->failures.clear();
    device_test::TearDown();
  }

  static const fake_cuda::launch& last_launch() { return driver()->launches.back(); }

  /// Each `Name` is a kernel of its own, with its own history.
  template <typename Name>
  void increment(int* data, size_t count) {
    q.parallel_for<Name>(count, [=](sycl::id<1> i) { ++data[i]; }).wait();
  }
};

TEST_F(cuda_backend, shared_memory_is_pinned_where_the_host_cannot_use_managed_memory_during_kernels) {
  const sycl::queue second(q.get_device().get_platform().get_devices()[1]);
  void* const memory = sycl::malloc_shared(12'345, second);
  EXPECT_EQ(sycl::get_pointer_type(memory, second.get_context()), sycl::usm::alloc::shared);
  EXPECT_EQ(driver()->calls["cuMemAllocManaged"], 0);
  EXPECT_EQ(driver()->calls["cuMemHostAlloc"], 1);
  sycl::free(memory, second);
}

TEST_F(cuda_backend, a_buffer_moves_in_one_copy_while_its_gpus_are_peers) {
  std::vector<sycl::device> gpus = q.get_device().get_platform().get_devices();
  const auto copies_to_cross = [&] {
    sycl::buffer<int> data(100);
    sycl::queue(gpus[0])
        .submit([&](sycl::handler& group) { group.fill(sycl::accessor(data, group, sycl::no_init), 7); })
        .wait();
    driver()->calls.clear();
    sycl::queue(gpus[1])
        .submit([&](sycl::handler& group) { group.fill(sycl::accessor(data, group, sycl::range(1)), 7); })
        .wait();
    const int copies = driver()->calls["cuMemcpyAsync"];
    EXPECT_EQ(sycl::host_accessor(data)[0], 7);
    return copies;
  };
  gpus[1].ext_oneapi_enable_peer_access(gpus[0]);
  EXPECT_EQ(copies_to_cross(), 1);
  EXPECT_TRUE(
      is_refused([&] { gpus[1].ext_oneapi_enable_peer_access(gpus[0]); }, sycl::errc::invalid, {"already"}));
  gpus[1].ext_oneapi_disable_peer_access(gpus[0]);
  EXPECT_EQ(copies_to_cross(), 2);
}

TEST_F(cuda_backend, an_urgent_queue_has_a_stream_with_a_priority) {
  sycl::queue(sycl::ext::oneapi::property::queue::priority_high()).fill(shared<int>(), 1, 1).wait();
  EXPECT_EQ(driver()->calls["cuStreamCreateWithPriority"], 1);
}

TEST_F(cuda_backend, a_narrow_sub_group_is_refused_until_the_program_allows_it) {
  const auto launch = [&] {
    q.parallel_for(sycl::nd_range<1>(32, 32), [](sycl::nd_item<1>) [[sycl::reqd_sub_group_size(16)]] {});
  };
  EXPECT_TRUE(is_refused(launch, sycl::errc::kernel_not_supported, {"-DSPOKE_NARROW_SUB_GROUPS"}));
  spoke::allow_narrow_sub_groups();
  launch();
  EXPECT_THAT(last_launch().block, ElementsAre(32, 1, 1));
}

TEST_F(cuda_backend, capabilities_follow_the_architecture_and_old_gpus_are_left_out) {
  namespace info = sycl::info::device;
  const std::vector<sycl::device> gpus = q.get_device().get_platform().get_devices();
  ASSERT_EQ(gpus.size(), 2U);
  EXPECT_EQ(gpus[0].get_info<sycl::ext::intel::info::device::device_id>(), 0x2330U);
  EXPECT_EQ(gpus[0].get_info<info::atomic_memory_order_capabilities>().back(), sycl::memory_order::seq_cst);
  EXPECT_EQ(gpus[0].get_info<info::atomic_memory_scope_capabilities>().back(), sycl::memory_scope::system);
  EXPECT_EQ(gpus[1].get_info<info::atomic_fence_order_capabilities>().back(), sycl::memory_order::acq_rel);
  EXPECT_EQ(gpus[1].get_info<info::atomic_memory_scope_capabilities>().back(), sycl::memory_scope::device);
  EXPECT_EQ(gpus[0].get_info<info::atomic_fence_scope_capabilities>().back(), sycl::memory_scope::work_group);
}

TEST_F(cuda_backend, a_graph_that_keeps_running_becomes_cuda_graphs_around_what_no_node_can_hold) {
  int* const data = shared<int>(2);
  int on_host = 0;
  sycl::ext::oneapi::experimental::command_graph graph(q);
  graph.begin_recording(q);
  const sycl::event early = q.copy(data, &on_host, 1);
  const sycl::event filled = q.fill(data, 0x01020304, 1, early);
  const sycl::event copied = q.copy(data, data + 1, 1, filled);
  const sycl::event beside = q.parallel_for(sycl::nd_range<1>(64, 32), filled, [](sycl::nd_item<1>) {});
  q.single_task({copied, beside}, [] {});
  graph.end_recording();
  const auto ready = graph.finalize();
  for (int run = 0; run < 6; ++run) q.ext_oneapi_graph(ready).wait();
  using edge = std::pair<size_t, size_t>;
  EXPECT_THAT(driver()->graph_edges, ElementsAre(edge(1, 2), edge(1, 3), edge(2, 4), edge(3, 4)));

  *driver() = {};
  data[0] = data[1] = 5;
  q.ext_oneapi_graph(ready).wait();
  EXPECT_EQ(driver()->calls["cuGraphLaunch"], 1);
  EXPECT_EQ(driver()->calls["cuLaunchKernelEx"], 0);
  EXPECT_THAT(driver()->launches.at(0).blocks, ElementsAre(2, 1, 1));
  EXPECT_THAT((std::array{on_host, data[0], data[1]}), ElementsAre(5, 0x01020304, 0x01020304));
}

TEST_F(cuda_backend, in_a_graph_a_kernel_starts_early_only_after_another_kernel) {
  int* const data = shared<int>();
  sycl::ext::oneapi::experimental::command_graph graph(q);
  graph.begin_recording(q);
  const sycl::event first = q.single_task(q.fill(data, 1, 1), [=] { ++*data; });
  q.parallel_for(sycl::nd_range<1>(64, 32), first, [](sycl::nd_item<1>) {});
  graph.end_recording();
  const auto ready = graph.finalize();
  for (int run = 0; run < 6; ++run) q.ext_oneapi_graph(ready).wait();
  using edge = std::pair<size_t, size_t>;
  EXPECT_THAT(driver()->graph_edges, ElementsAre(edge(1, 2), edge(2, 3)));
  EXPECT_EQ(driver()->calls["cuGraphAddDependencies_v2"], driver()->calls["cuGraphInstantiateWithFlags"]);
}

TEST_F(cuda_backend, a_graph_takes_up_a_fused_kernel_when_that_has_been_compiled) {
  int* const data = shared<int>(100);
  sycl::ext::oneapi::experimental::command_graph graph(q);
  for (int twice = 0; twice < 2; ++twice) {
    graph.add([=](sycl::handler& group) { group.parallel_for(100, [=](size_t i) { ++data[i]; }); },
              {sycl::ext::oneapi::experimental::property::node::depends_on_all_leaves()});
  }
  const auto ready = graph.finalize();
  const auto launches_of_a_run = [&] {
    driver()->launches.clear();
    q.ext_oneapi_graph(ready).wait();
    return driver()->launches.size();
  };
  EXPECT_EQ(launches_of_a_run(), 2U);
  for (int tries = 0; tries < 3000 && launches_of_a_run() != 1; ++tries) usleep(10000);
  EXPECT_EQ(launches_of_a_run(), 1U);
}

TEST_F(cuda_backend, a_launch_and_its_wait_make_no_event) {
  int* data = shared<int>(100);
  increment<struct eventless>(data, 100);
  EXPECT_EQ(driver()->launches.size(), 1U);
  EXPECT_EQ(driver()->calls["cuEventRecord"], 0);
}

TEST_F(cuda_backend, a_kernel_starts_early_only_on_a_gpu_where_it_can_wait) {
  for (const sycl::device& gpu : q.get_device().get_platform().get_devices())
    sycl::queue(gpu).single_task([] {}).wait();
  EXPECT_TRUE(driver()->launches.at(0).starts_early);
  EXPECT_FALSE(driver()->launches.at(1).starts_early);
}

TEST_F(cuda_backend, a_failed_launch_with_a_buffer_reaches_the_handler_and_later_ones_run) {
  std::size_t errors = 0;
  sycl::queue handled(q.get_device(), [&](const sycl::exception_list& list) { errors += list.size(); });
  sycl::buffer<int> data(1);
  const auto submit = [&] {
    return handled.submit([&](sycl::handler& group) {
      group.single_task([access = sycl::accessor(data, group)] { ++access[0]; });
    });
  };
  driver()->failures["cuLaunchKernelEx"] = static_cast<status>(701);
  submit().wait();
  driver()->failures.clear();
  submit().wait();
  EXPECT_EQ(driver()->calls["cuStreamSynchronize"], 2);
  handled.throw_asynchronous();
  EXPECT_EQ(errors, 1U);
  EXPECT_EQ(driver()->launches.size(), 1U);
}

TEST_F(cuda_backend, any_thread_may_submit) {
  int* data = shared<int>(100);
  std::thread([&] { increment<struct threaded>(data, 100); }).join();
  EXPECT_EQ(driver()->launches.size(), 1U);
}

TEST_F(cuda_backend, a_small_range_is_spread_over_the_multiprocessors) {
  increment<struct spread>(shared<int>(600), 600);
  EXPECT_THAT(last_launch().block, ElementsAre(64, 1, 1));
  EXPECT_THAT(last_launch().blocks, ElementsAre(10, 1, 1));
}

TEST_F(cuda_backend, blocks_take_the_shape_of_a_narrow_range) {
  int* data = shared<int>(3000);
  q.parallel_for(sycl::range(1000, 3), [=](sycl::item<2> at) { data[at.get_linear_id()] = 1; }).wait();
  EXPECT_THAT(last_launch().block, ElementsAre(4, 64, 1));
  EXPECT_THAT(last_launch().blocks, ElementsAre(1, 16, 1));
}

TEST_F(cuda_backend, a_grid_beyond_the_drivers_limit_goes_in_parts) {
  q.parallel_for(sycl::nd_range<3>({70'000, 1, 2}, {1, 1, 1}), [](sycl::nd_item<3>) {}).wait();
  ASSERT_EQ(driver()->launches.size(), 2U);
  EXPECT_THAT(driver()->launches[0].blocks, ElementsAre(2, 1, 65535));
  EXPECT_THAT(driver()->launches[1].blocks, ElementsAre(2, 1, 70'000 - 65535));
}

TEST_F(cuda_backend, the_faster_entry_serves_later_launches) {
  int* data = shared<int>(large);
  driver()->plain_milliseconds = 2;
  for (int launch = 0; launch < 5; ++launch) increment<struct coarse_wins>(data, large);
  EXPECT_THAT(last_launch().entry, EndsWith("coarse_wins_coarse"));
  EXPECT_THAT(last_launch().blocks, ElementsAre(large / 1024, 1, 1));

  driver()->coarse_milliseconds = 3;
  for (int launch = 0; launch < 5; ++launch) increment<struct plain_wins>(data, large);
  EXPECT_THAT(last_launch().entry, EndsWith("plain_wins"));
  EXPECT_THAT(last_launch().blocks, ElementsAre(large / 256, 1, 1));
}

TEST_F(cuda_backend, the_coarse_entry_of_a_flat_range_gets_only_full_blocks) {
  // Its multiprocessors hold so few threads that half-size blocks of two work-items each would fill them.
  sycl::queue small(q.get_device().get_platform().get_devices()[1]);
  float* data = sycl::malloc_device<float>(2048, small);
  const auto entry_for = [&](size_t count) {
    small.parallel_for<struct halved>(count, [=](sycl::id<1> i) {
      float x = data[i];
      for (int k = 0; data[k] > 0; ++k) {
#pragma unroll
        for (int step = 0; step < 28; ++step) x = data[k] / x;
      }
      data[i] = x;
    });
    return last_launch().entry;
  };
  EXPECT_THAT((std::array{entry_for(2047), entry_for(2047)}), testing::Each(EndsWith("halved")));
  EXPECT_THAT((std::array{entry_for(2048), entry_for(2048)}), testing::Contains(EndsWith("halved_coarse")));
  small.wait();
  sycl::free(data, small);
}

TEST_F(cuda_backend, work_groups_share_a_block_only_while_their_local_memory_is_small) {
  int* data = shared<int>(large);
  const auto reverse = [&](size_t words) {
    q.submit([&](sycl::handler& h) {
      const sycl::local_accessor<int> tile(words, h);
      h.parallel_for(sycl::nd_range<1>(large, 256), [=](sycl::nd_item<1> item) {
        tile[item.get_local_id(0)] = data[item.get_global_id(0)];
        sycl::group_barrier(item.get_group());
        data[item.get_global_id(0)] = tile[255 - item.get_local_id(0)];
      });
    });
    return last_launch().local_bytes / sizeof(int);
  };
  constexpr unsigned spare_words = 128;
  EXPECT_EQ(reverse(256), 4 * (256 + spare_words));
  EXPECT_EQ(reverse(8192), 8192 + spare_words);
}

TEST_F(cuda_backend, profiling_gives_the_time_between_the_drivers_events) {
  namespace when = sycl::info::event_profiling;
  sycl::queue timed(q.get_device(), sycl::property::queue::enable_profiling());
  // The fake clock stands still between launches, so an earlier timed command would leave it behind the
  // host's.
  driver()->plain_milliseconds = 250;
  const sycl::event done = timed.single_task([] {});
  EXPECT_NEAR(static_cast<double>(done.get_profiling_info<when::command_end>() -
                                  done.get_profiling_info<when::command_start>()),
              250e6, 1e3);
}

TEST_F(cuda_backend, freed_memory_is_used_again_without_the_driver) {
  void* first = sycl::malloc_device(100'000, q);
  sycl::free(first, q);
  void* second = sycl::malloc_device(100'100, q);
  EXPECT_EQ(second, first);
  EXPECT_EQ(driver()->calls["cuMemAlloc_v2"], 1);
  sycl::free(second, q);
}

TEST_F(cuda_backend, kept_memory_is_given_up_before_an_allocation_fails) {
  sycl::free(sycl::malloc_device(fake_cuda::memory_bytes / 32, q), q);
  void* most = sycl::malloc_device(fake_cuda::memory_bytes / 64 * 63, q);
  EXPECT_NE(most, nullptr);
  EXPECT_EQ(sycl::malloc_device(fake_cuda::memory_bytes / 2, q), nullptr);
  sycl::free(most, q);
}

TEST_F(cuda_backend, large_shared_memory_is_moved_once_for_its_first_kernel) {
  int* data = shared<int>(large);
  for (int launch = 0; launch < 2; ++launch) increment<struct moved>(data + 7, 100);
  EXPECT_EQ(driver()->calls["cuMemPrefetchAsync"], 1);
}

TEST_F(cuda_backend, the_part_of_shared_memory_that_the_host_took_back_is_moved_again) {
  constexpr size_t quarter = size_t{16} << 20;
  // So much is mapped afresh, and has no pages yet.
  auto* const data = static_cast<char*>(sycl::aligned_alloc_shared(size_t{2} << 20, 4 * quarter, q));
  const auto launch = [&] { increment<struct moved_again>(reinterpret_cast<int*>(data), 100); };
  launch();
  std::fill_n(data + quarter, quarter, 1);
  driver()->major_faults += 100;
  std::this_thread::sleep_for(std::chrono::milliseconds(1));
  for (int twice = 0; twice < 2; ++twice) launch();
  EXPECT_THAT(driver()->prefetches, ElementsAre(4 * quarter, quarter));
  sycl::free(data, q);
}

TEST_F(cuda_backend, only_the_result_of_a_reduction_is_kept_with_the_host) {
  int* input = shared<int>(4);
  int* sum = shared<int>();
  increment<struct no_reduction>(sum, 1);
  EXPECT_EQ(driver()->calls["cuMemAdvise"], 0);
  for (int launch = 0; launch < 2; ++launch) {
    q.parallel_for(4, sycl::reduction(sum, sycl::plus<>()),
                   [=](sycl::id<1> i, auto& own) { own += input[i]; });
  }
  // One call for where it stays, and one to map it for the GPU.
  EXPECT_EQ(driver()->calls["cuMemAdvise"], 2);
}

TEST_F(cuda_backend, a_large_copy_through_pinned_memory_keeps_every_byte) {
  std::vector<int> sent(3'000'017);
  std::iota(sent.begin(), sent.end(), 0);
  std::vector<int> received(sent.size());
  int* memory = shared<int>(sent.size());
  q.copy(sent.data(), memory, sent.size()).wait();
  q.copy(memory, received.data(), sent.size()).wait();
  EXPECT_TRUE(received == sent);
  EXPECT_GT(driver()->calls["cuMemcpyAsync"], 2);
}

TEST_F(cuda_backend, a_copy_of_a_box_follows_its_pitches) {
  std::vector<int> cube(size_t{3} * 3 * 3);
  std::iota(cube.begin(), cube.end(), 0);
  sycl::buffer<int, 3> whole(cube.data(), sycl::range(3, 3, 3));
  std::vector<int> corner(8);
  q.submit([&](sycl::handler& h) {
     h.copy(sycl::accessor(whole, h, sycl::range(2, 2, 2), sycl::id(1, 1, 1), sycl::read_only),
            corner.data());
   }).wait();
  EXPECT_THAT(corner, ElementsAre(13, 14, 16, 17, 22, 23, 25, 26));
}

TEST_F(cuda_backend, a_fill_with_an_odd_pattern_reaches_its_end_and_no_further) {
  using colour = std::array<char, 3>;
  constexpr size_t count = 100'003;
  auto* pixels = shared<colour>(count + 1);
  q.fill(pixels, colour{1, 2, 3}, count).wait();
  EXPECT_EQ(std::count(pixels, pixels + count, colour{1, 2, 3}), count);
  EXPECT_EQ(pixels[count], colour{});
}

TEST_F(cuda_backend, a_drivers_failure_names_the_call_and_its_code) {
  driver()->failures["cuLaunchKernelEx"] = static_cast<status>(701);
  EXPECT_TRUE(is_refused([&] { q.single_task([] {}); }, sycl::errc::runtime,
                         {"cuLaunchKernelEx", "701", "the driver's words"}));
}

TEST_F(cuda_backend, a_failed_assert_is_an_exception_from_the_wait) {
  q.single_task([] {});
  driver()->failures["cuStreamSynchronize"] = status::assertion;
  EXPECT_TRUE(is_refused([&] { q.wait(); }, sycl::errc::kernel, {"failed an assert", "CUDA_ERROR_ASSERT"}));
}

TEST_F(cuda_backend, a_fault_reaches_the_handler_of_a_cpu_queue_that_follows_the_kernel) {
  size_t errors = 0;
  sycl::queue cpu(sycl::cpu_selector_v, [&](const sycl::exception_list& list) { errors += list.size(); });
  const sycl::event faulty = q.single_task([] {});
  driver()->failures["cuEventRecord"] = status::illegal_address;
  sycl::buffer<int> data(1);
  cpu.submit([&](sycl::handler& h) {
    h.depends_on(faulty);
    h.fill(sycl::accessor(data, h), 1);
  });
  cpu.wait_and_throw();
  EXPECT_EQ(errors, 1U);
}

TEST_F(cuda_backend, a_failed_move_of_a_buffer_reaches_the_queue_that_needed_it) {
  sycl::queue watched(q.get_device(),
                      [](const sycl::exception_list& list) { std::rethrow_exception(*list.begin()); });
  int value = 1;
  sycl::buffer data(&value, sycl::range(1));
  driver()->failures["cuMemcpyAsync"] = status::out_of_memory;
  watched.submit([&](sycl::handler& h) {
    const sycl::accessor access(data, h);
    h.single_task([=] { ++access[0]; });
  });
  EXPECT_TRUE(
      is_refused([&] { watched.wait_and_throw(); }, sycl::errc::memory_allocation, {"cuMemcpyAsync"}));
  driver()->failures.clear();
  EXPECT_NO_THROW(data.get_host_access());
}

struct chain_link {
  const chain_link* next;
};
constexpr chain_link ring[3] = {{ring + 1}, {ring + 2}, {ring}};

TEST_F(cuda_backend, a_constant_that_points_to_itself_is_refused_by_name) {
  int* const place = shared<int>(1);
  const auto follow = [=] { *place = static_cast<int>(ring[*place].next - ring); };
  EXPECT_TRUE(
      is_refused([&] { q.single_task(follow).wait(); }, sycl::errc::build, {"ring", "store indices"}));
}

/// Made before the driver is initialised, and so destroyed after the driver's exit handler would have run.
struct last_user {
  std::optional<sycl::queue> queue;

  ~last_user() {
    if (!queue) return;
    queue->single_task([] {}).wait();
    std::_Exit(42);
  }
} at_exit;

TEST_F(cuda_backend, the_driver_outlives_static_objects) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT((at_exit.queue = q, std::exit(0)), testing::ExitedWithCode(42), "");
}

TEST(limits, a_work_group_must_fit_along_each_axis) {
  const sycl::range<3> deep(128, 1, 1);
  EXPECT_TRUE(
      is_refused([&] { sycl::queue().parallel_for(sycl::nd_range(deep, deep), [](sycl::nd_item<3>) {}); },
                 sycl::errc::nd_range, {"longest side last"}));
}

}  // namespace
