// Correct programs that come close to a mistake. They run on every device, and the checking device must find
// nothing in them.
#include "support/device_test.hpp"

#include <algorithm>
#include <array>
#include <future>

namespace {

using sycl::memory_order;
using sycl::memory_scope;
using testing::Each;
using testing::ElementsAre;

using NearMistakes = device_test;

constexpr std::size_t n = 256;
constexpr std::size_t width = 64;
const sycl::nd_range<1> four_groups(n, width);

using atomic_int = sycl::atomic_ref<int, memory_order::relaxed, memory_scope::device>;

TEST_F(NearMistakes, NeighbouringBytesBelongToDifferentWorkItems) {
  auto* words = shared<std::uint64_t>(n / 8);
  auto* bytes = reinterpret_cast<unsigned char*>(words);
  const sycl::event cleared = q.parallel_for(n / 8, [=](sycl::id<1> i) { words[i] = 0; });
  q.parallel_for(n, cleared, [=](sycl::id<1> i) { bytes[i] += 3; });
  EXPECT_THAT(results(bytes, n), Each(3));
}

TEST_F(NearMistakes, PaddingBitFieldsAndUnsetMembersMayBeCopied) {
  struct record {
    char tag;
    double value;
    long unset;
    unsigned low : 3;
    unsigned high : 5;
    sycl::float4 lanes;
  };
  record* records = sycl::malloc_device<record>(2, q);
  auto* out = shared<double>();
  q.single_task([=] {
    records[0].tag = 1;
    records[0].value = 2;
    records[0].high = 3;
    records[0].lanes.y() = 4;
    const record copy = records[0];
    records[1] = copy;
    *out = records[1].tag + records[1].value + records[1].high + records[1].lanes.y();
  });
  EXPECT_THAT(results(out, 1), ElementsAre(10));
  sycl::free(records, q);
}

TEST_F(NearMistakes, AnAccessorMayNameTheElementPastItsEnd) {
  std::vector<int> values(width, 1);
  int* out = shared<int>(n);
  sycl::buffer data(values);
  q.submit([&](sycl::handler& h) {
    const sycl::accessor in(data, h, sycl::read_only);
    h.parallel_for(four_groups, [=](sycl::nd_item<1> it) {
      const int* end = &in[width];
      out[it.get_global_id(0)] = end[-1] + sycl::joint_reduce(it.get_group(), &in[0], end, sycl::plus<>());
    });
  });
  EXPECT_THAT(results(out, n), Each(width + 1));
}

TEST_F(NearMistakes, OnePointerMayLeadToPrivateCapturedConstantOrGlobalMemory) {
  static constexpr int constants[] = {1, 2};
  const int captured[] = {3, 4};
  int* global = shared<int>(2);
  int* out = shared<int>(4);
  global[1] = 8;
  q.parallel_for(4, [=](sycl::id<1> i) {
    const int own[] = {5, global[0] + 6};
    const int* const sources[] = {constants, captured, own, global};
    out[i] = sources[i][1];
  });
  EXPECT_THAT(results(out, 4), ElementsAre(2, 4, 6, 8));
}

TEST_F(NearMistakes, ASubGroupBarrierOrdersItsOwnLanes) {
  int* out = shared<int>(n);
  q.submit([&](sycl::handler& h) {
    const sycl::local_accessor<int> tile(width, h);
    h.parallel_for(four_groups, [=](sycl::nd_item<1> it) {
      const sycl::sub_group lanes = it.get_sub_group();
      tile[it.get_local_id()] = 7;
      sycl::group_barrier(lanes);
      out[it.get_global_id(0)] = tile[it.get_local_id(0) - lanes.get_local_linear_id()];
    });
  });
  EXPECT_THAT(results(out, n), Each(7));
}

TEST_F(NearMistakes, AJointScanWaitsForThoseWhoWriteItsInput) {
  int* out = shared<int>(width);
  q.submit([&](sycl::handler& h) {
    const sycl::local_accessor<int> tile(width, h);
    h.parallel_for(sycl::nd_range<1>(width, width), [=](sycl::nd_item<1> it) {
      tile[width - 1 - it.get_local_id(0)] = 2;
      sycl::joint_inclusive_scan(it.get_group(), tile.begin(), tile.begin() + 3, out, sycl::plus<>());
    });
  });
  EXPECT_THAT(results(out, 3), ElementsAre(2, 4, 6));
}

TEST_F(NearMistakes, TheLastGroupSeesWhatFencesAndBarriersPassOn) {
  int* data = shared<int>(n);
  int* finished = shared<int>();
  int* total = shared<int>();
  q.parallel_for(four_groups, [=](sycl::nd_item<1> it) {
    const sycl::group<1> group = it.get_group();
    data[it.get_global_id(0)] = 1;
    sycl::group_barrier(group);
    int ticket = 0;
    if (group.leader()) {
      sycl::atomic_fence(memory_order::release, memory_scope::device);
      ticket = atomic_int(*finished)++;
      sycl::atomic_fence(memory_order::acquire, memory_scope::device);
    }
    if (sycl::group_broadcast(group, ticket) != n / width - 1) return;
    for (std::size_t i = it.get_local_id(0); i < n; i += width) atomic_int(*total) += data[i];
  });
  EXPECT_THAT(results(total, 1), ElementsAre(n));
}

TEST_F(NearMistakes, LocksOrderWhatTheyGuard) {
  constexpr std::size_t lock_count = 16;
  int* locks = shared<int>(lock_count);
  int* counts = shared<int>(lock_count);
  q.parallel_for(sycl::nd_range<1>(4, 1), [=](sycl::nd_item<1>) {
    for (std::size_t i = 0; i < lock_count; ++i) {
      const atomic_int lock(locks[i]);
      while (lock.exchange(1, memory_order::acquire) != 0) {
      }
      ++counts[i];
      lock.store(0, memory_order::release);
    }
  });
  EXPECT_THAT(results(counts, lock_count), Each(4));
}

/// Enough for the checking device to use several threads.
constexpr std::size_t many = 1 << 13;

TEST_F(NearMistakes, ManyGroupsMayReadOneTableAddToOneHistogramAndWriteNeighbouringBytes) {
  constexpr std::size_t bin_count = 8;
  int* table = shared<int>(bin_count);
  int* bins = shared<int>(bin_count);
  auto* marks = shared<unsigned char>(many);
  std::fill_n(table, bin_count, 2);
  q.parallel_for(many, [=](sycl::id<1> i) {
    atomic_int(bins[i % bin_count]) += table[i % bin_count];
    marks[i % 16 * (many / 16) + i / 16] += 1;
  });
  EXPECT_THAT(results(bins, bin_count), Each(2 * many / bin_count));
  EXPECT_THAT(results(marks, many), Each(1));
}

TEST_F(NearMistakes, ManyGroupsMayStoreOneValue) {
  constexpr std::size_t length = 12;
  using row = std::array<int, length>;
  row* rows = shared<row>(many / 8);
  row sevens;
  sevens.fill(7);
  q.parallel_for(many, [=](sycl::id<1> i) { rows[i % (many / 8)] = sevens; });
  EXPECT_THAT(results(rows, many / 8), Each(sevens));
}

TEST_F(NearMistakes, AGroupMayWaitForOneThatStartedBefore) {
  constexpr std::size_t groups = 32;
  int* tickets = shared<int>();
  int* counts = shared<int>(groups);
  q.parallel_for(sycl::nd_range<1>(groups * width, width), [=](sycl::nd_item<1> it) {
    if (!it.get_group().leader()) return;
    const int ticket = atomic_int(*tickets)++;
    int before = 0;
    while (ticket != 0 && before == 0) before = atomic_int(counts[ticket - 1]).load();
    atomic_int(counts[ticket]).store(before + 1);
  });
  EXPECT_EQ(results(counts, groups).back(), groups);
}

TEST_F(NearMistakes, UnorderedCommandsMayReadTogetherWriteApartAndAddAtomically) {
  int* data = shared<int>(4);
  for (int half = 0; half < 2; ++half) {
    q.single_task([=] {
      data[half] = data[2] + 1;
      ++atomic_int(data[3]);
    });
  }
  EXPECT_THAT(results(data, 4), ElementsAre(1, 1, 0, 2));
}

TEST_F(NearMistakes, EveryWayToOrderCommandsCounts) {
  int* count = shared<int>();
  const auto step = [=] { ++*count; };
  sycl::queue other(q.get_context(), q.get_device(), sycl::property::queue::in_order{});

  const sycl::event first = q.single_task(step);
  other.single_task(q.single_task(first, [] {}), step);
  other.single_task(step).wait();

  q.single_task(step);
  q.ext_oneapi_submit_barrier();
  const sycl::event polled = q.single_task(step);
  while (polled.get_info<sycl::info::event::command_execution_status>() !=
         sycl::info::event_command_status::complete) {
  }

  std::promise<void> seen;
  const sycl::event before_task = q.single_task(step);
  q.submit([&](sycl::handler& h) {
    h.depends_on(before_task);
    h.host_task([&] { seen.set_value(); });
  });
  seen.get_future().wait();
  other.single_task(step).wait();
  EXPECT_THAT(results(count, 1), ElementsAre(7));
}

TEST_F(NearMistakes, ABufferOrdersTheUsmThatItsCommandsUse) {
  constexpr int readers = 20;
  int* marks = shared<int>(readers);
  sycl::buffer<int> token(1);
  const auto submit = [&](auto mode, int first, int last) {
    q.submit([&](sycl::handler& h) {
      const sycl::accessor unused(token, h, mode);
      h.single_task([=] { std::for_each(marks + first, marks + last, [](int& mark) { ++mark; }); });
    });
  };
  for (int i = 0; i < readers; ++i) submit(sycl::read_only, i, i + 1);
  submit(sycl::write_only, 0, readers);
  EXPECT_THAT(results(marks, readers), Each(2));
}

TEST_F(NearMistakes, UnorderedReductionsDoNotShareTheirPartialResults) {
  int* sums = shared<int>(2);
  for (int i = 0; i < 2; ++i) {
    q.parallel_for(sycl::range(1000), sycl::reduction(sums + i, sycl::plus<>()),
                   [](sycl::id<1>, auto& sum) { ++sum; });
  }
  EXPECT_THAT(results(sums, 2), Each(1000));
}

}  // namespace
