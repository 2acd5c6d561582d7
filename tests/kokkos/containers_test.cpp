#include <Kokkos_DualView.hpp>
#include <Kokkos_DynRankView.hpp>
#include <Kokkos_OffsetView.hpp>
#include <Kokkos_ScatterView.hpp>
#include <Kokkos_StaticCrsGraph.hpp>
#include <Kokkos_UnorderedMap.hpp>
#include <Kokkos_Vector.hpp>

#include "kokkos/support.hpp"

using namespace Kokkos;
using namespace Kokkos::Experimental;
using testing::Each;
using testing::ElementsAre;

namespace {

TEST(dual_view, sync_copies_only_towards_the_stale_side) {
  DualView<int*> both("both", 3);
  both.view_host()(1) = 5;
  both.sync_device();
  EXPECT_THAT(values_of(both.d_view), Each(0));
  DualView<int*> alias = both;
  alias.modify<HostSpace>();
  EXPECT_TRUE(both.need_sync<SYCL>());
  both.sync_host();
  both.sync<SYCL>();
  EXPECT_THAT(values_of(both.view<SYCL>()), ElementsAre(0, 5, 0));
  EXPECT_FALSE(alias.need_sync_device());
}

TEST(dual_view, resize_keeps_the_newer_side) {
  DualView<int**> both("both", 1, 2);
  both.h_view(0, 1) = 7;
  both.modify_host();
  both.resize(2, 2);
  both.sync_device();
  EXPECT_THAT(values_of(both.d_view), ElementsAre(0, 0, 7, 0));
  auto column = subview(both, ALL, 0);
  deep_copy(column.d_view, 3);
  column.modify_device();
  resize(both, 1, 3);
  both.sync_host();
  EXPECT_THAT(values_of(both.h_view), ElementsAre(3, 7, 0));
}

TEST(vector, growing_keeps_the_elements) {
  Kokkos::vector<int> numbers(2, 7);
  for (int i = 0; i < 3; ++i) numbers.push_back(i);
  numbers.host_to_device();
  EXPECT_THAT(values_of(subview(numbers.d_view, std::pair(0, 5))), ElementsAre(7, 7, 0, 1, 2));
  EXPECT_EQ(numbers.end() - numbers.begin(), 5);
}

TEST(static_crs_graph, rows_hold_what_they_were_made_from) {
  const std::vector<std::vector<int>> rows{{4}, {}, {5, 6}};
  const auto graph = create_mirror(create_staticcrsgraph<StaticCrsGraph<int, SYCL>>("graph", rows));
  EXPECT_THAT(values_of(graph.row_map), ElementsAre(0, 1, 1, 3));
  EXPECT_EQ(graph.rowConst(2).length, 2);
  EXPECT_EQ(graph.rowConst(2)(1), 6);
}

SUITE_ON(every_space, scatter_view);

TYPED_TEST(scatter_view, contributions_join_what_the_target_held) {
  const View<int* [2], TypeParam> sums("sums", 5);
  const View<int*, TypeParam> least("least", 2);
  deep_copy(sums, 1);
  auto adder = create_scatter_view(sums);
  auto minimiser = create_scatter_view<ScatterMin>(least);
  for (int round = 0; round < 2; ++round) {
    adder.reset_except(sums);
    parallel_for(
        RangePolicy<TypeParam>(0, 10'000), KOKKOS_LAMBDA(int i) {
          adder.access()(i % 5, i % 2) += 2;
          minimiser.access()(i % 2).update(-i);
        });
    contribute(sums, adder);
  }
  contribute(least, minimiser);
  EXPECT_THAT(values_of(sums), Each(4001));
  EXPECT_THAT(values_of(least), ElementsAre(-9998, -9999));
}

SUITE_ON(device_and_host, containers);

TYPED_TEST(containers, a_map_takes_each_key_once_reports_being_full_and_grows) {
  using Map = UnorderedMap<long, int, TypeParam>;
  using Add = typename UnorderedMapInsertOpTypes<View<int*, TypeParam>, std::uint32_t>::AtomicAdd;
  constexpr int keys = 1000;
  const auto insert_each_five_times = [](const Map& map) {
    int inserted = 0;
    parallel_reduce(
        RangePolicy<TypeParam>(0, 5 * keys),
        KOKKOS_LAMBDA(int i, int& count) { count += map.insert(i % keys * 3L, 1, Add()).success(); },
        inserted);
    return inserted;
  };
  Map map(100);
  EXPECT_LE(insert_each_five_times(map), map.capacity());
  EXPECT_TRUE(map.failed_insert());
  const int kept = map.size();
  map.rehash(5 * keys);
  EXPECT_EQ(insert_each_five_times(map), keys - kept);
  map.clear();
  EXPECT_EQ(insert_each_five_times(map), keys);
  EXPECT_FALSE(map.failed_insert());

  map.begin_erase();
  parallel_for(RangePolicy<TypeParam>(0, 3 * keys / 2), KOKKOS_LAMBDA(int i) { map.erase(2 * i); });
  map.end_erase();
  EXPECT_EQ(map.size(), keys / 2);
  auto mirror = create_mirror(map);
  deep_copy(mirror, map);
  EXPECT_EQ(
      tabulate(3 * keys, [&](int key) { return mirror.exists(key) ? mirror.value_at(mirror.find(key)) : 0; }),
      tabulate(3 * keys, [](int key) { return key % 6 == 3 ? 5 : 0; }));
}

TEST(bitset, bits_beyond_the_size_do_not_count) {
  Bitset<HostSpace> bits(70);
  bits.set();
  EXPECT_TRUE(bits.reset(69));
  EXPECT_FALSE(bits.reset(69));
  EXPECT_FALSE(bits.test(70));
  EXPECT_EQ(bits.count(), 69);
  EXPECT_EQ(bits.find_any_unset_near(95).second, 69);
}

TYPED_TEST(containers, an_offset_view_counts_from_its_lower_bounds) {
  const OffsetView<int**, TypeParam> grid("grid", {-1, 1}, {5, 6});
  parallel_for(
      MDRangePolicy<TypeParam, Rank<2>>({grid.begin(0), grid.begin(1)}, {grid.end(0), grid.end(1)}),
      KOKKOS_LAMBDA(int i, int j) { grid(i, j) = 10 * j + i; });
  const auto mirror = create_mirror_view(grid);
  deep_copy(mirror, grid);
  EXPECT_EQ(mirror(-1, 6), 59);
  EXPECT_THAT(values_of(grid.view()), ElementsAre(49, 50, 51, 59, 60, 61));
}

TYPED_TEST(containers, a_dynamic_rank_view_has_the_rank_that_it_was_given) {
  const DynRankView<int, TypeParam> grid("grid", 2, 3);
  parallel_for(RangePolicy<TypeParam>(0, 6), KOKKOS_LAMBDA(int i) { grid(i % 2, i / 2) = i; });
  const auto mirror = create_mirror_view(grid);
  deep_copy(mirror, grid);
  EXPECT_EQ(mirror.rank(), 2);
  EXPECT_EQ(mirror(1, 2), 5);
  const auto row = subdynrankview(mirror, 1, ALL);
  EXPECT_EQ(row.rank(), 1);
  EXPECT_EQ(row(1), 3);
  const DynRankView<const int, TypeParam> from_view = view_of<TypeParam, int>({1, 2});
  EXPECT_EQ(from_view.rank() * 10 + from_view.size(), 12);
}

}  // namespace
