// Where work-items are, and how they share memory.
#include <CL/sycl.hpp>

#include "compiler/inputs/look_alikes.hpp"
#include "kernels/kernel_test.hpp"

#include <array>

namespace {

using std::size_t;
using testing::Each;
using testing::ElementsAre;

using positions = kernel_test;

TEST_F(positions, ARangeVisitsEachIdOnceWithTheLastDimensionFastest) {
  EXPECT_EQ(in_each_item(sycl::range(1003), [](sycl::id<1> i) { return i[0]; }),
            tabulate(1003, [](size_t i) { return i; }));
  EXPECT_EQ(in_each_item(sycl::range(7, 33),
                         [](sycl::item<2> it) { return 1000 * it[0] + it[1] + it.get_range(0); }),
            tabulate(231, [](size_t i) { return 1000 * (i / 33) + i % 33 + 7; }));
  EXPECT_EQ(
      in_each_item(sycl::range(3, 5, 19), [](sycl::id<3> i) { return 10000 * i[0] + 100 * i[1] + i[2]; }),
      tabulate(285, [](size_t i) { return 10000 * (i / 95) + 100 * (i / 19 % 5) + i % 19; }));
}

TEST_F(positions, ARangeRunsNoItemBeyondItsEnd) {
  int* const marks = shared<int>(300);
  q.parallel_for(37, [=](auto i) { marks[i] += 1; }).wait();
  EXPECT_EQ(std::vector(marks, marks + 300), tabulate(300, [](size_t i) { return i < 37 ? 1 : 0; }));
}

TEST_F(positions, AComparisonOfAnIdGuardsTheConditionThatFollowsIt) {
  static_assert((sycl::id(1, 0) && true) == sycl::id(1, 0) && (sycl::range(0) || true) == sycl::range(1));
  const auto evaluated = in_each_item(sycl::range(4), [](sycl::id<1> i) {
    int count = 0;
    const auto add = [&](int more) { return count += more; };
    if (i < 2 && ++count > 0) count += 10;
    if (i < 1 || add(100) < 0) count += 1000;
    if (i == 3 && i + count++ > 0) count += 10000;
    return count;
  });
  EXPECT_THAT(evaluated, ElementsAre(1011, 111, 100, 10101));
}

TEST_F(positions, AnNdItemAgreesWithItsGroupInEveryDimension) {
  const sycl::nd_range<3> space({4, 6, 10}, {2, 3, 5});
  const auto found = in_each_item(space, [](sycl::nd_item<3> it) {
    const sycl::id<3> rebuilt = it.get_group().get_group_id() * it.get_local_range() + it.get_local_id();
    const bool agrees = rebuilt == it.get_global_id() && it.get_group_range() == sycl::range(2, 2, 2);
    return agrees ? it.get_global_linear_id() : size_t{999};
  });
  EXPECT_EQ(found, tabulate(240, [](size_t i) {
              const size_t group = i / 30;
              const size_t local = i % 30;
              return (group / 4 * 2 + local / 15) * 60 + (group / 2 % 2 * 3 + local / 5 % 3) * 10 +
                     group % 2 * 5 + local % 5;
            }));
}

TEST_F(positions, TheDeprecatedOffsetShiftsIdsButNotLinearIds) {
  auto* const ids = shared<size_t>(8);
  q.submit([&](sycl::handler& group) {
     group.parallel_for(sycl::range(4), sycl::id(10),
                        [=](sycl::item<1> it) { ids[it.get_linear_id()] = it[0]; });
   }).wait();
  q.parallel_for(sycl::nd_range<1>(4, 2, 20), [=](sycl::nd_item<1> it) {
     ids[4 + it.get_global_linear_id()] = it.get_global_id(0);
   }).wait();
  EXPECT_THAT(std::vector(ids, ids + 8), ElementsAre(10, 11, 12, 13, 20, 21, 22, 23));
}

TEST_F(positions, SubGroupsAreRunsOfLocalIdsAndTheLastMayBePartial) {
  const auto found = in_each_item(sycl::nd_range<2>({10, 9}, {5, 9}), [](sycl::nd_item<2> it) {
    const sycl::sub_group lanes = it.get_sub_group();
    return std::array<size_t, 5>{lanes.get_max_local_range()[0], lanes.get_group_linear_id(),
                                 lanes.get_local_linear_id(), lanes.get_local_linear_range(),
                                 lanes.get_group_linear_range()};
  });
  const size_t width = found[0][0];
  EXPECT_THAT(q.get_device().get_info<sycl::info::device::sub_group_sizes>(), testing::Contains(width));
  EXPECT_EQ(found, tabulate(90, [&](size_t i) {
              const size_t local = i % 45;
              return std::array{width, local / width, local % width,
                                std::min(width, 45 - local / width * width), (45 + width - 1) / width};
            }));
}

TEST_F(positions, AGroupThatIsCopiedToTheHostStillDescribesItself) {
  const auto groups =
      in_each_item(sycl::nd_range<2>({2, 6}, {1, 2}), [](sycl::nd_item<2> it) { return it.get_group(); });
  EXPECT_EQ(groups.back().get_group_id(), sycl::id(1, 2));
  EXPECT_EQ(groups.back().get_local_range(), sycl::range(1, 2));
  EXPECT_TRUE(groups[0] == groups[1] && groups[1] != groups[2]);
}

TEST_F(positions, FreeFunctionsAndTheKhrGroupsKnowTheCaller) {
  const auto agreed = in_each_item(sycl::nd_range<2>({4, 12}, {2, 6}), [](sycl::nd_item<2> it) -> int {
    const sycl::khr::work_group group(sycl::khr::this_group<2>());
    const sycl::khr::sub_group lanes = sycl::khr::this_sub_group();
    return sycl::ext::oneapi::this_work_item::get_nd_item<2>().get_global_id() == it.get_global_id() &&
           group.linear_id() == it.get_group_linear_id() && group.size() == 12 &&
           sycl::khr::get_member_item(group).id() == it.get_local_id() &&
           sycl::khr::leader_of(lanes) == it.get_sub_group().leader();
  });
  EXPECT_THAT(agreed, Each(1));
}

using closures = kernel_test;

TEST_F(closures, ACapturedValueMayBeReadAtomically) {
  long* const found = shared<long>(40);
  q.parallel_for(40, [=, start = 7L](sycl::id<1> i) {
     found[i] = __atomic_load_n(&start, __ATOMIC_RELAXED) + static_cast<long>(i);
   }).wait();
  EXPECT_EQ(std::vector(found, found + 40), tabulate(40, [](size_t i) { return 7 + static_cast<long>(i); }));
}

using local_memory = kernel_test;

TEST_F(local_memory, ATileIsTransposedAcrossABarrier) {
  int* const matrix = shared<int>(16 * 24);
  q.submit([&](sycl::handler& group) {
     const sycl::local_accessor<char> padding(3, group);
     const sycl::local_accessor<int, 2> tile({8, 8}, group);
     group.parallel_for(sycl::nd_range<2>({16, 24}, {8, 8}), [=](sycl::nd_item<2> it) {
       if (it.get_local_linear_id() < 3) padding[it.get_local_linear_id()] = -1;
       tile[it.get_local_id()] = static_cast<int>(it.get_global_linear_id());
       sycl::group_barrier(it.get_group());
       matrix[it.get_global_linear_id()] = tile[it.get_local_id(1)][it.get_local_id(0)];
     });
   }).wait();
  EXPECT_EQ(std::vector(matrix, matrix + 384), tabulate(384, [](size_t i) {
              return static_cast<int>((i / 24 / 8 * 8 + i % 8) * 24 + i % 24 / 8 * 8 + i / 24 % 8);
            }));
}

TEST_F(local_memory, PrivateValuesSurviveBarriersInALoopOfUnknownLength) {
  int* const sums = shared<int>(40);
  const int rounds = 5;
  q.submit([&, count = rounds](sycl::handler& group) {
     const sycl::local_accessor<int> ring(20, group);
     group.parallel_for(sycl::nd_range<1>(40, 20), [=](sycl::nd_item<1> it) {
       const size_t me = it.get_local_id(0);
       int history[8] = {static_cast<int>(it.get_global_id(0))};
       for (int round = 0; round < count; ++round) {
         ring[me] = history[round];
         sycl::group_barrier(it.get_group());
         history[round + 1] = ring[(me + 1) % 20];
         sycl::group_barrier(it.get_group());
       }
       sums[it.get_global_id()] = 100 * history[count] + history[me % 2];
     });
   }).wait();
  EXPECT_EQ(
      std::vector(sums, sums + 40), tabulate(40, [](size_t i) {
        return static_cast<int>(100 * (i / 20 * 20 + (i + rounds) % 20) + i / 20 * 20 + (i + i % 2) % 20);
      }));
}

/// How much the next cell grows when every work-item doubles its own.
int growth_of_neighbour(int* __restrict own, sycl::group<1> group) {
  const int before = own[1];
  sycl::group_barrier(group);
  own[0] *= 2;
  sycl::group_barrier(group);
  return own[1] - before;
}

TEST_F(local_memory, ABarrierShowsWritesThroughARestrictPointer) {
  int* const cells = shared<int>(41);
  const auto expect_growth = [&](const auto& function) {
    for (int i = 0; i <= 40; ++i) cells[i] = i % 40;
    EXPECT_EQ(in_each_item(sycl::nd_range<1>(40, 40), function),
              tabulate(40, [](int i) { return (i + 1) % 40; }));
  };
  expect_growth(
      [=](sycl::nd_item<1> it) { return growth_of_neighbour(cells + it.get_local_id(0), it.get_group()); });
  // The plugin simplifies this one, to find what it calls.
  expect_growth([=](sycl::nd_item<1> it) {
    return growth_of_neighbour(cells + it.get_local_id(0), it.get_group()) +
           look_alike::constant_function_pointer(0);
  });
}

/// A loop that some callers enter in its middle, and that each leaves in its own time.
unsigned tangled(unsigned value, bool skip_ahead, const unsigned* table) {
  int fuel = 9;
  if (skip_ahead) goto middle;
  for (;;) {
    if (--fuel == 0) return value;
    if ((value & 8) == 0) continue;
  middle:
    value += table[value % 48];
    if (--fuel == 0) return value;
  }
}

TEST_F(local_memory, ABarrierWaitsForThoseWhoEnteredALoopInItsMiddle) {
  unsigned* const table = shared<unsigned>(48);
  unsigned* const found = shared<unsigned>(48);
  for (unsigned i = 0; i < 48; ++i) table[i] = found[i] = 5 * i + 3;
  const int rounds = 3;
  q.submit([&, count = rounds](sycl::handler& group) {
     const sycl::local_accessor<unsigned> ring(48, group);
     group.parallel_for(sycl::nd_range<1>(48, 48), [=](sycl::nd_item<1> it) {
       const size_t me = it.get_local_id(0);
       unsigned value = found[me];
       for (int round = 0; round < count; ++round) {
         ring[me] = tangled(value, me <= 20, table);
         sycl::group_barrier(it.get_group());
         value = ring[47 - me];
         sycl::group_barrier(it.get_group());
       }
       found[me] = value;
     });
   }).wait();
  std::vector expected(table, table + 48);
  for (int round = 0; round < rounds; ++round) {
    expected = tabulate(48, [&](size_t i) { return tangled(expected[47 - i], 47 - i <= 20, table); });
  }
  EXPECT_EQ(std::vector(found, found + 48), expected);
}

sycl::ext::oneapi::experimental::work_group_static<int[16]> namespace_tile;

TEST_F(local_memory, EachWayToDeclareAVariableGivesEachGroupItsOwn) {
  namespace oneapi = sycl::ext::oneapi;
  const auto found = in_each_item(sycl::nd_range<1>(48, 16), [](sycl::nd_item<1> it) {
    const int group = static_cast<int>(it.get_group(0));
    oneapi::experimental::work_group_static<int> automatic;
    const auto constructed = oneapi::group_local_memory<int>(it.get_group(), group + 1);
    auto& overwritten = *oneapi::group_local_memory_for_overwrite<int[16]>(it.get_group());
    const size_t me = it.get_local_id(0);
    if (me == 3) automatic = group + 2;
    namespace_tile[me] = overwritten[me] = static_cast<int>(it.get_global_id(0));
    sycl::group_barrier(it.get_group());
    return std::array<int, 4>{*constructed, automatic, namespace_tile[15 - me], overwritten[me ^ 1]};
  });
  EXPECT_EQ(found, tabulate(48, [](int i) { return std::array{i / 16 + 1, i / 16 + 2, i ^ 15, i ^ 1}; }));
}

TEST_F(local_memory, AnAsynchronousCopyGathersWithAStride) {
  int* const data = shared<int>(48);
  for (int i = 0; i < 48; ++i) data[i] = i;
  q.submit([&](sycl::handler& group) {
     const sycl::local_accessor<int> tile(10, group);
     group.parallel_for(sycl::nd_range<1>(4, 4), [=](sycl::nd_item<1> it) {
       const auto local = tile.get_multi_ptr<sycl::access::decorated::yes>();
       it.async_work_group_copy(local, sycl::decorated_global_ptr<int>(data), 10, 3).wait();
       it.wait_for(it.async_work_group_copy(sycl::decorated_global_ptr<int>(data + 38), local, 10));
     });
   }).wait();
  EXPECT_THAT(std::vector(data + 38, data + 48), ElementsAre(0, 3, 6, 9, 12, 15, 18, 21, 24, 27));
}

TEST_F(local_memory, AnAddressSpaceCastSucceedsOnlyForThePointersOwnSpace) {
  int* const found = shared<int>(3);
  q.submit([&](sycl::handler& group) {
     const sycl::local_accessor<int> tile(1, group);
     group.parallel_for(sycl::nd_range<1>(1, 1), [=](sycl::nd_item<1>) {
       const auto spaces_of = [](volatile int* address) {
         return (sycl::khr::dynamic_addrspace_cast<sycl::addrspace_global>(address) != nullptr) +
                2 * (sycl::khr::dynamic_addrspace_cast<sycl::addrspace_local>(address) != nullptr) +
                4 * (sycl::khr::dynamic_addrspace_cast<sycl::addrspace_private>(address) != nullptr);
       };
       int own = 0;
       found[0] = spaces_of(found);
       found[1] = spaces_of(&tile[0]);
       found[2] = spaces_of(&own);
     });
   }).wait();
  EXPECT_THAT(std::vector(found, found + 3), ElementsAre(1, 2, 4));
}

using hierarchical = kernel_test;

TEST_F(hierarchical, GroupCodeRunsOnceAndItsVariablesAreShared) {
  int* const visits = shared<int>(3);
  int* const results = shared<int>(24);
  q.submit([&](sycl::handler& handler) {
     handler.parallel_for_work_group(sycl::range(3), sycl::range(8), [=](sycl::group<1> group) {
       visits[group[0]] += 1;
       int tile[8];
       int scale = static_cast<int>(group[0]) + 1;
       sycl::private_memory<int> own(group);
       group.parallel_for_work_item([&](sycl::h_item<1> it) {
         own(it) = static_cast<int>(it.get_local_id(0));
         tile[it.get_local_id(0)] = scale * own(it);
       });
       for (int i = 1; i < 8; ++i) tile[i] += tile[i - 1];
       scale = 100;
       group.parallel_for_work_item(
           [&](sycl::h_item<1> it) { results[it.get_global_id(0)] = scale * tile[7 - own(it)] + own(it); });
     });
   }).wait();
  EXPECT_THAT(std::vector(visits, visits + 3), Each(1));
  EXPECT_EQ(std::vector(results, results + 24),
            tabulate(24, [](int i) { return 100 * (i / 8 + 1) * ((7 - i % 8) * (8 - i % 8) / 2) + i % 8; }));
}

TEST_F(hierarchical, VariablesStaySharedInAKernelThatOnlyLooksUnfitForADevice) {
  int* const results = shared<int>(16);
  q.submit([&](sycl::handler& handler) {
     handler.parallel_for_work_group(sycl::range(2), sycl::range(8), [=](sycl::group<1> group) {
       int chosen = look_alike::constant_function_pointer(static_cast<int>(group[0]));
       group.parallel_for_work_item([&](sycl::h_item<1> it) {
         if (it.get_local_id(0) == 3) chosen += look_alike::virtual_call_on_known_type(5);
       });
       group.parallel_for_work_item([&](sycl::h_item<1> it) { results[it.get_global_id(0)] = chosen; });
     });
   }).wait();
  EXPECT_EQ(std::vector(results, results + 16), tabulate(16, [](int i) { return i / 8 * 2 + 25; }));
}

TEST_F(hierarchical, ALogicalRangeMayBeLargerOrSmallerThanTheGroup) {
  int* const visits = shared<int>(2 * 11 * 3);
  q.submit([&](sycl::handler& handler) {
     handler.parallel_for_work_group(sycl::range(2, 1), [=](sycl::group<2> group) {
       group.parallel_for_work_item(sycl::range(11, 3), [&](sycl::h_item<2> it) {
         visits[33 * group[0] + it.get_logical_local().get_linear_id()] += 1;
         visits[it.get_global().get_linear_id()] += 10;
       });
     });
   }).wait();
  EXPECT_THAT(std::vector(visits, visits + 66), Each(11));
}

using attributes = kernel_test;

TEST_F(attributes, ARequiredGroupSizeAdmitsOnlyThatSize) {
  const auto size_of_group = [](sycl::nd_item<2> it) { return it.get_local_range().size(); };
  auto* const size = shared<size_t>(1);
  const auto kernel = [=](sycl::nd_item<2> it) [[sycl::reqd_work_group_size(2, 8)]] {
    if (it.get_global_linear_id() == 0) *size = size_of_group(it);
  };
  q.parallel_for(sycl::nd_range<2>({8, 8}, {2, 8}), kernel).wait();
  EXPECT_EQ(*size, 16);
  EXPECT_REFUSED(q.parallel_for(sycl::nd_range<2>({8, 8}, {8, 2}), kernel), sycl::errc::nd_range,
                 "reqd_work_group_size is {2, 8}");
}

template <int Width>
struct width_probe {
  size_t* width;

  [[sycl::reqd_sub_group_size(Width)]] void operator()(sycl::nd_item<1> it) const {
    if (it.get_global_id(0) == 0) *width = it.get_sub_group().get_max_local_range()[0];
  }
};

TEST_F(attributes, ARequiredSubGroupSizeIsUsedIfTheDeviceHasItAndRefusedIfNot) {
  const auto sizes = q.get_device().get_info<sycl::info::device::sub_group_sizes>();
  auto* const width = shared<size_t>(1);
  const auto check = [&](size_t wanted, auto probe) {
    if (std::ranges::count(sizes, wanted) == 0) {
      EXPECT_REFUSED(q.parallel_for(sycl::nd_range<1>(64, 64), probe), sycl::errc::kernel_not_supported,
                     "reqd_sub_group_size");
    } else {
      q.parallel_for(sycl::nd_range<1>(64, 64), probe).wait();
      EXPECT_EQ(*width, wanted);
    }
  };
  check(3, width_probe<3>{width});
  check(8, width_probe<8>{width});
  check(32, width_probe<32>{width});
}

TEST_F(attributes, AKernelThatAsksForAMissingAspectIsRefusedByName) {
  EXPECT_REFUSED(q.single_task([]() [[sycl::device_has(sycl::aspect::image)]] {}),
                 sycl::errc::kernel_not_supported, "aspect::image");
}

using older_spellings = kernel_test;

TEST_F(older_spellings, AProgramForSycl121Runs) {
  using namespace cl;
  std::vector<int> data = tabulate(32, [](int i) { return i; });
  unsigned groups = 0;
  {
    sycl::buffer<int, 1> input(data.data(), sycl::range<1>(32));
    sycl::buffer<int, 1> output{sycl::range<1>(32)};
    sycl::buffer<unsigned, 1> counter(&groups, sycl::range<1>(1));
    q.submit([&](sycl::handler& cgh) {
      auto in = input.get_access<sycl::access::mode::read, sycl::access::target::constant_buffer>(cgh);
      auto out = output.get_access<sycl::access::mode::discard_write>(cgh);
      auto count = counter.get_access<sycl::access::mode::atomic>(cgh);
      sycl::accessor<int, 1, sycl::access::mode::read_write, sycl::access::target::local> tile(
          sycl::range<1>(8), cgh);
      cgh.parallel_for<class reverse_tiles>(sycl::nd_range<1>(32, 8), [=](sycl::nd_item<1> it) {
        int* const local = tile.get_pointer();
        local[it.get_local_id(0)] = in[it.get_global_id(0)];
        it.barrier(sycl::access::fence_space::local_space);
        out.get_pointer()[it.get_global_id(0)] = local[7 - it.get_local_id(0)];
        if (it.get_local_id(0) == 0) count[0].fetch_add(1);
      });
    });
    const auto result = output.get_access<sycl::access::mode::read>();
    EXPECT_EQ(std::vector(result.begin(), result.end()), tabulate(32, [](int i) { return i ^ 7; }));
  }
  EXPECT_EQ(groups, 4);
}

}  // namespace
