// Group algorithms, reductions and atomics.
#include "kernels/kernel_test.hpp"

#include <array>
#include <complex>
#include <numeric>

namespace {

using std::size_t;
using testing::Each;
using testing::ElementsAre;

/// The sum of the integers from `first` up to `end`.
int sum_between(size_t first, size_t end) { return static_cast<int>((end - first) * (first + end - 1) / 2); }

/// The parameter is the size of a work-group: of one item, with a partial sub-group, and of many sub-groups.
class group_algorithms : public kernel_test, public testing::WithParamInterface<size_t> {
protected:
  const size_t size = GetParam();
  const sycl::nd_range<1> space{2 * size, size};
};

INSTANTIATE_TEST_SUITE_P(sizes, group_algorithms, testing::Values(1, 45, 256));

TEST_P(group_algorithms, AWorkGroupReducesScansBroadcastsAndVotes) {
  const auto found = in_each_item(space, [](sycl::nd_item<1> it) {
    const sycl::group<1> group = it.get_group();
    const int x = static_cast<int>(it.get_global_id(0));
    return std::array<int, 7>{
        sycl::reduce_over_group(group, x, sycl::plus<>()),
        static_cast<int>(sycl::reduce_over_group(group, static_cast<float>(x), 0.5F, sycl::maximum<>()) * 2),
        sycl::inclusive_scan_over_group(group, x, sycl::plus<>()),
        sycl::exclusive_scan_over_group(group, x, 7, sycl::plus<>()),
        sycl::group_broadcast(group, x, it.get_local_range(0) - 1),
        sycl::any_of_group(group, x == 0),
        sycl::all_of_group(group, x != 0)};
  });
  EXPECT_EQ(found, tabulate(2 * size, [&](size_t i) {
              const size_t first = i / size * size;
              const int last = static_cast<int>(first + size - 1);
              return std::array<int, 7>{sum_between(first, first + size),
                                        std::max(2 * last, 1),
                                        sum_between(first, i + 1),
                                        7 + sum_between(first, i),
                                        last,
                                        first == 0,
                                        first != 0};
            }));
}

TEST_P(group_algorithms, AValueThatCannotBeAssignedIsBroadcast) {
  struct fixed {
    const size_t value;
  };
  const auto found = in_each_item(space, [](sycl::nd_item<1> it) {
    return sycl::group_broadcast(it.get_group(), fixed{it.get_global_id(0)}).value;
  });
  EXPECT_EQ(found, tabulate(2 * size, [&](size_t i) { return i / size * size; }));
}

TEST_P(group_algorithms, ASubGroupReducesScansAndShuffles) {
  const auto found = in_each_item(space, [](sycl::nd_item<1> it) {
    const sycl::sub_group lanes = it.get_sub_group();
    const int x = static_cast<int>(it.get_local_id(0));
    const unsigned lane = lanes.get_local_linear_id();
    const unsigned count = lanes.get_local_linear_range();
    const int next = sycl::shift_group_left(lanes, x);
    const int previous = sycl::shift_group_right(lanes, x);
    const int partner = sycl::permute_group_by_xor(lanes, x, 1);
    const auto wide = sycl::select_from_group(lanes, std::array<long, 2>{x, -x}, count - 1 - lane);
    return std::array<int, 8>{
        static_cast<int>(lanes.get_max_local_range()[0]),
        sycl::reduce_over_group(lanes, x, sycl::plus<>()),
        sycl::exclusive_scan_over_group(lanes, x, sycl::plus<>()),
        lane + 1 < count ? next : x + 1,
        lane > 0 ? previous : x - 1,
        (lane ^ 1) < count ? partner : x ^ 1,
        static_cast<int>(wide[0] - wide[1]),
        static_cast<int>(sycl::ext::oneapi::group_ballot(lanes, lane % 2 == 0).count())};
  });
  const int width = found[0][0];
  EXPECT_EQ(found, tabulate(2 * size, [&](size_t i) {
              const int x = static_cast<int>(i % size);
              const int first = x / width * width;
              const int end = std::min(first + width, static_cast<int>(size));
              return std::array{width, sum_between(first, end),   sum_between(first, x), x + 1, x - 1,
                                x ^ 1, 2 * (first + end - 1 - x), (end - first + 1) / 2};
            }));
}

TEST_P(group_algorithms, JointAlgorithmsCoverARangeOfAnyLength) {
  constexpr int count = 300;
  int* const input = shared<int>(count);
  long* const scans = shared<long>(2 * count);
  std::iota(input, input + count, 0);
  const auto found = in_each_item(sycl::nd_range<1>(size, size), [=](sycl::nd_item<1> it) {
    const sycl::group<1> group = it.get_group();
    sycl::joint_inclusive_scan(group, input, input + count, scans, sycl::plus<>());
    sycl::joint_exclusive_scan(group, input, input + count, scans + count, 5L, sycl::plus<>());
    return std::array<int, 4>{
        sycl::joint_reduce(group, input, input + count, sycl::plus<>()),
        sycl::joint_reduce(it.get_sub_group(), input + 3, input + 5, 9, sycl::minimum<>()),
        sycl::joint_any_of(group, input, input + count, [](int x) { return x == count - 1; }),
        sycl::joint_all_of(group, input, input + count, [](int x) { return x < count - 1; })};
  });
  EXPECT_THAT(found, Each(ElementsAre(sum_between(0, count), 3, 1, 0)));
  EXPECT_EQ(std::vector(scans, scans + 2 * count), tabulate(2 * count, [](size_t i) -> long {
              return i < count ? sum_between(0, i + 1) : 5 + sum_between(0, i - count);
            }));
}

using shuffles = kernel_test;

TEST_F(shuffles, ACallThatNamesItsGroupAndTypeConvertsTheValue) {
  using sycl::sub_group;
  const auto found = in_each_item(sycl::nd_range<1>(4, 4), [](sycl::nd_item<1> it) {
    const sub_group lanes = it.get_sub_group();
    const float x = 7.5F;
    return std::array{sycl::select_from_group<sub_group, int>(lanes, x, 0),
                      sycl::shift_group_left<sub_group, int>(lanes, x, 0),
                      sycl::shift_group_right<sub_group, int>(lanes, x, 0),
                      sycl::permute_group_by_xor<sub_group, int>(lanes, x, 0)};
  });
  EXPECT_THAT(found, Each(Each(7)));
}

using reductions = kernel_test;

TEST_F(reductions, SeveralReductionsShareAKernelAndIncludeTheirOldValues) {
  auto* const sum = shared<long>(1);
  auto* const largest = shared<float>(1);
  for (const size_t count : {0, 1, 1000, 70001}) {
    *sum = 11;
    *largest = 2.5F;
    q.parallel_for(count, sycl::reduction(sum, sycl::plus<>()), sycl::reduction(largest, sycl::maximum<>()),
                   [](sycl::id<1> i, auto& total, auto& most) {
                     total += static_cast<long>(i[0]);
                     most.combine(static_cast<float>(i[0]));
                   })
        .wait();
    EXPECT_EQ(*sum, 11 + count * (count - 1) / 2) << count;
    EXPECT_EQ(*largest, std::max(2.5F, static_cast<float>(count) - 1)) << count;
  }
}

TEST_F(reductions, ARangeOfThreeDimensionsIsCoveredWhetherItsRowsAreShortOrLong) {
  auto* const sum = shared<size_t>(1);
  const sycl::property::reduction::initialize_to_identity afresh;
  for (const sycl::range<3> extent : {sycl::range(31, 7, 3), sycl::range(2, 3, 517)}) {
    q.parallel_for(extent, sycl::reduction(sum, sycl::plus<>(), afresh), [](sycl::item<3> it, auto& total) {
       total += it.get_linear_id() * it.get_linear_id();
     }).wait();
    const size_t n = extent.size();
    EXPECT_EQ(*sum, (n - 1) * n * (2 * n - 1) / 6);
  }
}

TEST_F(reductions, AnNdRangeReducesIntoABufferAndASpan) {
  int* const bins = shared<int>(3);
  unsigned bits = 0;
  {
    sycl::buffer result(&bits, sycl::range(1));
    q.submit([&](sycl::handler& group) {
      group.parallel_for(sycl::nd_range<2>({6, 20}, {3, 5}), sycl::reduction(result, group, sycl::bit_or<>()),
                         sycl::reduction(sycl::span<int, 3>(bins, 3), sycl::plus<>()),
                         [](sycl::nd_item<2> it, auto& mask, auto& histogram) {
                           mask |= 1U << it.get_global_id(1);
                           ++histogram[it.get_global_id(1) % 3];
                         });
    });
  }
  EXPECT_EQ(bits, (1U << 20) - 1);
  EXPECT_THAT(std::vector(bins, bins + 3), ElementsAre(42, 42, 36));
}

struct located {
  int value;
  int index;
};

TEST_F(reductions, AUsersOperationNeedsNoIdentity) {
  located* const least = shared<located>(1);
  *least = {1000, -1};
  const auto lesser = [](located a, located b) { return b.value < a.value ? b : a; };
  q.parallel_for(500, sycl::reduction(least, lesser), [](sycl::id<1> i, auto& best) {
     const int index = static_cast<int>(i);
     best.combine({(index - 321) * (index - 321) + 4, index});
   }).wait();
  EXPECT_EQ(least->value, 4);
  EXPECT_EQ(least->index, 321);
  EXPECT_REFUSED(sycl::reduction(least, lesser, sycl::property::reduction::initialize_to_identity()),
                 sycl::errc::invalid, "Pass the identity");
}

TEST_F(reductions, APairNeedsNoIdentity) {
  using place = std::pair<int, int>;
  auto* const least = shared<place>(1);
  *least = {9999, -1};
  const auto lesser = [](const place& a, const place& b) { return b < a ? b : a; };
  q.parallel_for(1000, sycl::reduction(least, lesser), [](int i, auto& found) {
     found.combine({(i - 613) * (i - 613) + 4, i});
   }).wait();
  EXPECT_EQ(*least, place(4, 613));
}

TEST_F(reductions, ComplexNumbersHaveAKnownIdentity) {
  auto* const sum = shared<std::complex<float>>(1);
  q.parallel_for(100, sycl::reduction(sum, std::plus<>()), [](sycl::id<1> i, auto& total) {
     total += std::complex<float>(1, static_cast<float>(i));
   }).wait();
  EXPECT_EQ(*sum, std::complex<float>(100, 4950));
}

template <typename T, sycl::memory_order Order = sycl::memory_order::relaxed>
using device_atomic = sycl::atomic_ref<T, Order, sycl::memory_scope::device>;

template <typename T>
class atomic_arithmetic : public kernel_test {};
using atomic_types = testing::Types<int, unsigned long, float, double>;
TYPED_TEST_SUITE(atomic_arithmetic, atomic_types);

TYPED_TEST(atomic_arithmetic, NoUpdateIsLost) {
  using T = TypeParam;
  T* const cells = this->template shared<T>(5);
  std::fill_n(cells, 5, T(2000));
  this->q
      .parallel_for(1000,
                    [=](sycl::id<1> i) {
                      const auto x = static_cast<T>(i[0]);
                      device_atomic<T>(cells[0]).fetch_add(3);
                      device_atomic<T>(cells[1]).fetch_sub(1);
                      device_atomic<T>(cells[2]).fetch_min(x + 5);
                      device_atomic<T>(cells[3]).fetch_max(3 * x);
                      const device_atomic<T> counter(cells[4]);
                      for (T seen = counter.load(); !counter.compare_exchange_weak(seen, seen + 1);) {
                      }
                    })
      .wait();
  EXPECT_THAT(std::vector(cells, cells + 5), ElementsAre(5000, 1000, 5, 2997, 3000));
}

using atomic_refs = kernel_test;

TEST_F(atomic_refs, EachItemSeesADifferentPreviousValue) {
  struct cursors {
    int count;
    short* next;
    unsigned bits;
  };
  cursors* const state = shared<cursors>(1);
  auto* const slots = shared<short>(200);
  state->next = slots;
  auto tickets = in_each_item(sycl::range(200), [=](sycl::id<1> i) {
    *device_atomic<short*>(state->next).fetch_add(1) += 1;
    device_atomic<unsigned>(state->bits) ^= 1U << i % 3;
    return device_atomic<int>(state->count)++;
  });
  std::ranges::sort(tickets);
  EXPECT_EQ(tickets, tabulate(200, [](int i) { return i; }));
  EXPECT_THAT(std::vector(slots, slots + 200), Each(1));
  EXPECT_EQ(state->bits, 0b011);
}

TEST_F(atomic_refs, AHistogramIsGatheredInLocalMemory) {
  int* const totals = shared<int>(4);
  q.submit([&](sycl::handler& group) {
     const sycl::local_accessor<int> bins(4, group);
     group.parallel_for(sycl::nd_range<1>(150, 50), [=](sycl::nd_item<1> it) {
       const size_t me = it.get_local_id(0);
       if (me < 4) bins[me] = 0;
       sycl::group_barrier(it.get_group());
       sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::work_group,
                        sycl::access::address_space::local_space>(bins[me % 4]) += 1;
       sycl::group_barrier(it.get_group());
       if (me < 4) device_atomic<int>(totals[me]).fetch_add(bins[me]);
     });
   }).wait();
  EXPECT_THAT(std::vector(totals, totals + 4), ElementsAre(39, 39, 36, 36));
}

using sub_groups = kernel_test;

// Upstream Kokkos makes each row a thread of its team, and the row's work-items that thread's vector lanes.
TEST_F(sub_groups, RowsThatPartCallSubGroupFunctionsAmongThemselves) {
  const sycl::backend backend = q.get_backend();
  if (backend != sycl::backend::ext_oneapi_cuda && backend != sycl::backend::ext_spoke_cpu)
    GTEST_SKIP() << "SYCL does not promise this, and other backends leave it to their drivers.";
  const auto found = in_each_item(sycl::nd_range<2>({32, 4}, {16, 4}), [](sycl::nd_item<2> it) {
    const sycl::sub_group lanes = it.get_sub_group();
    const size_t row = it.get_local_id(0);
    size_t sum = 0;
    for (size_t round = 0; round < it.get_group_range(0); ++round) {
      // The narrowest sub-groups hold only one row.
      sum += lanes.get_max_local_range()[0] > 4 ? sycl::permute_group_by_xor(lanes, row, 4) : row ^ 1;
      for (size_t turn = 0; turn < row % 3; ++turn) {
        sum += 100 * sycl::permute_group_by_xor(lanes, it.get_local_id(1), 1);
        sycl::group_barrier(lanes);
      }
    }
    sycl::group_barrier(it.get_group());
    return sum;
  });
  EXPECT_EQ(found, tabulate(128, [](size_t i) {
              const size_t row = i / 4 % 16;
              return 2 * ((row ^ 1) + row % 3 * 100 * (i % 4 ^ 1));
            }));
}

}  // namespace
