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

TEST(dual_view, realloc_to_the_same_extents_keeps_copies_together) {
  DualView<int*> both("both", 2);
  DualView<int*> alias = both;
  both.realloc(2);
  alias.h_view(1) = 4;
  alias.modify_host();
  both.sync_device();
  EXPECT_THAT(values_of(both.d_view), ElementsAre(0, 4));
}

TEST(dual_view, the_host_can_own_inner_views_that_kernels_use) {
  const View<int> inner("inner");
  {
    DualView<View<int>*> outer(view_alloc("outer", SequentialHostInit), 1);
    outer.h_view(0) = inner;
    outer.modify_host();
    outer.resize(view_alloc(SequentialHostInit), 2);
    outer.sync_device();
    parallel_for(1, [views = outer.d_view](int) { views(0)() = 9; });
    EXPECT_EQ(inner.use_count(), 2);
    outer.realloc(view_alloc(SequentialHostInit), 3);
  }
  EXPECT_EQ(inner.use_count(), 1);
  EXPECT_THAT(values_of(inner), ElementsAre(9));
}

TEST(vector, growing_keeps_the_elements) {
  Kokkos::vector<int> numbers(2, 7);
  for (int i = 0; i < 3; ++i) numbers.push_back(i);
  numbers.host_to_device();
  EXPECT_THAT(values_of(subview(numbers.d_view, std::pair(0, 5))), ElementsAre(7, 7, 0, 1, 2));
  EXPECT_EQ(numbers.end() - numbers.begin(), 5);
  numbers.push_back(numbers.front());
  EXPECT_EQ(numbers.back(), 7);
  numbers.set_overallocation(0.5);
  numbers.resize(100);
  EXPECT_EQ(numbers.span(), 150U);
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
  resize(WithoutInitializing, minimiser, 1);
  EXPECT_THAT(values_of(minimiser.subview()), ElementsAre(-9998));
  realloc(WithoutInitializing, minimiser, 3);
  EXPECT_EQ(minimiser.subview().size(), 3);
}

TEST(scatter_product, integers_are_divided) {
  const auto numbers = view_of<SYCL, int>({96});
  const auto divider = create_scatter_view<ScatterProd>(numbers);
  parallel_for(3, KOKKOS_LAMBDA(int) { divider.access()(0) /= 2; });
  EXPECT_THAT(values_of(numbers), ElementsAre(12));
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

TEST(unordered_map, the_host_can_own_views_as_values) {
  const Kokkos::View<int*> inner("inner", 1);
  {
    Kokkos::UnorderedMap<int, Kokkos::View<int*>, Kokkos::SharedSpace> map(
        Kokkos::view_alloc(Kokkos::SequentialHostInit, "map"), 10);
    map.insert(7, inner);
    map.rehash(1000);
    EXPECT_EQ(map.value_at(map.find(7)), inner);
    EXPECT_EQ(inner.use_count(), 2);
  }
  EXPECT_EQ(inner.use_count(), 1);
}

TEST(bitset, a_search_goes_in_the_direction_that_it_is_given) {
  using bits = Kokkos::Bitset<Kokkos::Serial>;
  const bits set(96);
  for (const unsigned i : {35, 50}) set.set(i);
  EXPECT_EQ(set.find_any_set_near(40).second, 50U);
  EXPECT_EQ(set.find_any_set_near(40, bits::BIT_SCAN_REVERSE).second, 35U);
  EXPECT_EQ(set.find_any_set_near(33, bits::BIT_SCAN_REVERSE).second, 50U);
  EXPECT_EQ(set.find_any_set_near(4, bits::MOVE_HINT_BACKWARD), Kokkos::make_pair(false, 68U));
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
  static_assert(std::is_same_v<decltype(mirror), const typename decltype(grid)::HostMirror>);
  EXPECT_EQ(create_mirror_view_and_copy(HostSpace(), grid, "named")(1, 5), 51);
  EXPECT_EQ(create_mirror_view(HostSpace(), grid).begin(0), -1);
  EXPECT_EQ(create_mirror(WithoutInitializing, HostSpace(), grid).begin(1), 5);
  EXPECT_THAT(values_of(grid.view()), ElementsAre(49, 50, 51, 59, 60, 61));
}

TYPED_TEST(containers, a_dynamic_rank_view_has_the_rank_that_it_was_given) {
  const DynRankView<int, TypeParam> grid("grid", 2, 3);
  parallel_for(RangePolicy<TypeParam>(0, 6), KOKKOS_LAMBDA(int i) { grid(i % 2, i / 2) = i; });
  const auto mirror = create_mirror_view(grid);
  deep_copy(mirror, grid);
  EXPECT_EQ(mirror.rank(), 2);
  EXPECT_EQ(create_mirror_view(WithoutInitializing, grid).rank(), 2);
  EXPECT_EQ(mirror(1, 2), 5);
  const auto row = subdynrankview(mirror, 1, ALL);
  EXPECT_EQ(row.rank(), 1);
  EXPECT_EQ(row(1), 3);
  const DynRankView<const int, TypeParam> from_view = view_of<TypeParam, int>({1, 2});
  EXPECT_EQ(from_view.rank() * 10 + from_view.size(), 12);
  EXPECT_THAT(values_of(from_view), ElementsAre(1, 2));
}

TYPED_TEST(containers, a_dynamic_rank_view_is_copied_to_and_from_views_and_resized) {
  DynRankView<int, TypeParam> list("list", 3);
  deep_copy(list, view_of<HostSpace, int>({1, 2, 3}));
  resize(list, 2, 2);
  EXPECT_EQ(list.rank(), 2);
  const View<int**, TypeParam> square("square", 2, 2);
  deep_copy(TypeParam(), square, list);
  EXPECT_THAT(values_of(square), ElementsAre(1, 2, 0, 0));
  realloc(WithoutInitializing, list, 5);
  EXPECT_EQ(list.rank() * 10 + list.size(), 15);
}

}  // namespace
