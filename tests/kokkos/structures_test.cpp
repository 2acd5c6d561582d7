// Graphs of work, sparse graphs, and containers that grow.
#include "kokkos/support.hpp"

#include <Kokkos_DynamicView.hpp>
#include <Kokkos_ErrorReporter.hpp>
#include <Kokkos_Graph.hpp>
#include <Kokkos_OffsetView.hpp>
#include <Kokkos_StaticCrsGraph.hpp>

#include <set>

namespace {

namespace KE = Kokkos::Experimental;
using testing::ElementsAre;

SUITE_ON(device_and_host, structures);

TYPED_TEST(structures, a_graph_runs_only_when_it_is_submitted_and_each_time) {
  using teams = Kokkos::TeamPolicy<TypeParam>;
  const Kokkos::View<int*, TypeParam> data("data", 100);
  const Kokkos::View<int, TypeParam> sum("sum");
  int host_calls = 0;
  const auto graph = KE::create_graph(TypeParam(), [&](const auto& root) {
    auto node = root.then_parallel_for(data.size(), KOKKOS_LAMBDA(int i) { data(i) += i; });
    // The second needs more scratch memory than the first has.
    for (const int bytes : {64, 1 << 16}) {
      node = node.then_parallel_for(
          teams(100, 1).set_scratch_size(1, Kokkos::PerTeam(bytes)),
          KOKKOS_LAMBDA(const typename teams::member_type& team) {
            int* const spare = static_cast<int*>(team.team_scratch(1).get_shmem(bytes));
            *spare = 1;
            data(team.league_rank()) += *spare;
          });
    }
    KE::when_all(node, root.then_host("count", [&] {
      ++host_calls;
    })).then_parallel_reduce(data.size(), KOKKOS_LAMBDA(int i, int& own) { own += data(i); }, sum);
  });
  graph.instantiate();
  EXPECT_THAT(values_of(data), testing::Each(0));
  for (int time = 0; time < 5; ++time) graph.submit();
  EXPECT_THAT(values_of(sum), ElementsAre(5 * (4950 + 200)));
  EXPECT_EQ(host_calls, 5);
  EXPECT_THAT([&] { graph.root_node().then([] {}); }, is_refused_with("before the graph is instantiated"));
}

TYPED_TEST(structures, a_graph_submitted_to_no_instance_is_in_order_with_the_default_one) {
  const Kokkos::View<int*, TypeParam> data("data", 100);
  const Kokkos::RangePolicy<TypeParam> each(0, data.size());
  const auto step = KOKKOS_LAMBDA(int i) { data(i) = 2 * data(i) + 1; };
  const auto graph = KE::create_graph(KE::partition_space(TypeParam(), 1)[0],
                                      [&](const auto& root) { root.then_parallel_for(each, step); });
  graph.instantiate();
  Kokkos::parallel_for(each, step);
  graph.submit();
  Kokkos::parallel_for(each, step);
  EXPECT_THAT(values_of(data), testing::Each(7));
}

TYPED_TEST(structures, a_work_graph_runs_each_index_after_those_that_it_waits_for) {
  using policy = Kokkos::WorkGraphPolicy<int, TypeParam>;
  constexpr int size = 30;
  typename policy::graph_type followers;
  typename policy::graph_type leaders;
  Kokkos::count_and_fill_crs(
      followers, size, KOKKOS_LAMBDA(int row, int* entries) {
        const int count = std::min(2, size - 1 - row);
        for (int k = 0; entries != nullptr && k < count; ++k) entries[k] = row + 1 + k;
        return count;
      });
  Kokkos::transpose_crs(leaders, followers);
  const Kokkos::View<int*, TypeParam> paths("paths", size);
  const auto count_paths = KOKKOS_LAMBDA(int i) {
    paths(i) = i == 0;
    for (int k = leaders.row_map(i); k < leaders.row_map(i + 1); ++k) paths(i) += paths(leaders.entries(k));
  };
  Kokkos::parallel_for(policy(followers), count_paths);
  EXPECT_EQ(values_of(paths).back(), 832040);
  Kokkos::deep_copy(Kokkos::subview(followers.entries, 5), 0);
  EXPECT_THAT([&] { Kokkos::parallel_for(policy(followers), count_paths); }, is_refused_with("cycle"));
}

TYPED_TEST(structures, a_static_graph_is_cut_into_blocks_of_equal_cost) {
  auto graph = Kokkos::create_staticcrsgraph<Kokkos::StaticCrsGraph<int, TypeParam>>(
      "graph", std::vector<std::vector<int>>{{1, 2, 3, 9}, {0}, {0}, {0, 1}});
  graph.create_block_partitioning(2, 0);
  EXPECT_THAT(values_of(graph.row_block_offsets), ElementsAre(0, 1, 4));
  EXPECT_EQ(Kokkos::maximum_entry(graph), 9);
}

TYPED_TEST(structures, a_memory_pool_gives_each_block_once_and_reuses_it_for_another_size) {
  const Kokkos::MemoryPool<TypeParam> pool(typename TypeParam::memory_space(), 8192, 64, 1024, 2048);
  const Kokkos::View<std::uintptr_t*, TypeParam> blocks("blocks", 200);
  const Kokkos::RangePolicy<TypeParam> each(0, blocks.size());
  for (const std::size_t bytes : {50, 256}) {
    Kokkos::parallel_for(
        each, KOKKOS_LAMBDA(int i) { blocks(i) = reinterpret_cast<std::uintptr_t>(pool.allocate(bytes)); });
    std::vector<std::uintptr_t> given = values_of(blocks);
    given.erase(std::remove(given.begin(), given.end(), 0), given.end());
    std::sort(given.begin(), given.end());
    const int size = pool.allocate_block_size(bytes);
    EXPECT_EQ(given, tabulate(8192 / size, [&](int k) { return given.at(0) + k * size; }));
    Kokkos::parallel_for(
        each, KOKKOS_LAMBDA(int i) { pool.deallocate(reinterpret_cast<void*>(blocks(i)), bytes); });
  }
}

TYPED_TEST(structures, a_dynamic_view_keeps_its_elements_as_it_grows) {
  KE::DynamicView<int*, TypeParam> view("growing", 6, 40);
  const auto copy = view;
  for (const int size : {10, 35}) {
    const int old = view.size();
    view.resize_serial(size);
    Kokkos::parallel_for(
        Kokkos::RangePolicy<TypeParam>(old, size), KOKKOS_LAMBDA(int i) { copy(i) = i + 100 * copy.size(); });
  }
  const Kokkos::View<int*, TypeParam> plain("plain", 35);
  Kokkos::deep_copy(plain, view);
  EXPECT_EQ(values_of(plain), tabulate(35, [](int i) { return i + (i < 10 ? 1000 : 3500); }));
  EXPECT_THAT([&] { view.resize_serial(41); }, is_refused_with("growing", "41"));
}

TYPED_TEST(structures, an_error_reporter_keeps_what_fits_and_counts_the_rest) {
  const KE::ErrorReporter<float, TypeParam> errors(3);
  Kokkos::parallel_for(
      Kokkos::RangePolicy<TypeParam>(0, 50), KOKKOS_LAMBDA(int i) { errors.add_report(i, i * 0.5F); });
  const auto lists = errors.get_reports();
  EXPECT_EQ(errors.num_report_attempts(), 50);
  EXPECT_EQ(std::set(lists.first.begin(), lists.first.end()).size(), 3);
  EXPECT_EQ(lists.second, tabulate(3, [&](int k) { return lists.first.at(k) * 0.5F; }));
}

TEST(offset_view, a_subview_counts_as_its_whole_does) {
  const KE::OffsetView<int**, Kokkos::HostSpace> whole("whole", {-2, 3}, {10, 14});
  whole(-1, 12) = 7;
  EXPECT_EQ(Kokkos::subview(whole, Kokkos::ALL, 12)(-1), 7);
  EXPECT_EQ(Kokkos::subview(whole, -1, std::pair(11, 14))(1), 7);
}

TEST(layout, a_gap_survives_in_a_layout_but_not_in_a_mirror) {
  const Kokkos::View<int**, Kokkos::LayoutLeft, Kokkos::HostSpace> whole("whole", 5, 3);
  const auto part = Kokkos::subview(whole, std::pair(0, 2), Kokkos::ALL);
  EXPECT_EQ(&decltype(part)(part.data(), part.layout())(1, 2), &whole(1, 2));
  EXPECT_TRUE(Kokkos::create_mirror(part).span_is_contiguous());
}

}  // namespace
