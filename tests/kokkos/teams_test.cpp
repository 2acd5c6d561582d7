// TeamPolicy: nested patterns, collectives and scratch memory, for teams of several shapes.
#include <Kokkos_NestedSort.hpp>

#include "kokkos/support.hpp"

using namespace Kokkos;
using testing::Each;

namespace {

/// Threads that are part of a sub-group and diverge, several sub-groups, and the device's own choice.
template <class Space>
std::vector<TeamPolicy<Space>> shapes(int league) {
  const auto most = [](int threads) { return std::min(threads, Space().concurrency()); };
  return {{league, most(3), 4}, {league, most(2), 32}, {league, most(41)}, {league, AUTO}};
}

template <class Space>
using Member = typename TeamPolicy<Space>::member_type;
template <class Data, class Space>
using Scratch = View<Data, typename Space::scratch_memory_space, MemoryUnmanaged>;

SUITE_ON(every_space, teams);

TYPED_TEST(teams, nested_loops_of_uneven_lengths_visit_and_reduce_each_index_once) {
  constexpr int league = 7;
  constexpr int rows = 45;
  for (const auto& policy : shapes<TypeParam>(league)) {
    const View<int**, TypeParam> row_sums("row sums", league, rows);
    const View<int***, TypeParam> visits("visits", league, 5, 7);
    long total = 0;
    parallel_reduce(
        policy,
        KOKKOS_LAMBDA(const Member<TypeParam>& team, long& all) {
          const int block = team.league_rank();
          int longest = 0;
          parallel_reduce(
              TeamThreadRange(team, rows),
              [&](int row, int& most) {
                int sum = 0;
                parallel_reduce(
                    ThreadVectorRange(team, 2, 2 + row), [&](int k, int& part) { part += 2 * (k - 2) + 1; },
                    sum);
                single(PerThread(team), [&] { row_sums(block, row) += sum - row * row + 1; });
                most = max(most, sum);
              },
              Max<int>(longest));
          parallel_for(TeamVectorMDRange(team, 5, 7), [&](int i, int j) { ++visits(block, i, j); });
          single(PerTeam(team), [&] { all += longest + block; });
        },
        total);
    EXPECT_THAT(values_of(row_sums), Each(1));
    EXPECT_THAT(values_of(visits), Each(1));
    EXPECT_EQ(total, league * (rows - 1) * (rows - 1) + league * (league - 1) / 2);
  }
}

TYPED_TEST(teams, every_lane_gets_the_results_of_scans_and_collectives) {
  for (const auto& policy : shapes<TypeParam>(3)) {
    const View<int[6], TypeParam, MemoryTraits<Atomic>> errors("errors");
    const View<int, TypeParam> accumulator("accumulator"), threads("threads");
    parallel_for(
        policy, KOKKOS_LAMBDA(const Member<TypeParam>& team) {
          const int rank = team.team_rank();
          const int size = team.team_size();
          const auto expect = [&](int which, bool holds) {
            if (!holds) ++errors(which);
          };
          const auto odd_numbers = [&](int i, int& sum, bool is_final) {
            if (is_final) expect(0, sum == i * i);
            sum += 2 * i + 1;
          };
          int total = 0;
          parallel_scan(TeamThreadRange(team, 50), odd_numbers, total);
          expect(1, total == 2500);
          parallel_scan(ThreadVectorRange(team, 30 + rank), odd_numbers, total);
          expect(1, total == (30 + rank) * (30 + rank));
          parallel_scan(TeamVectorRange(team, 70), odd_numbers, total);
          expect(1, total == 4900);

          int value = rank + 1;
          team.team_reduce(Sum<int>(value));
          expect(2, value == size * (size + 1) / 2);
          int highest = -1;
          value = rank;
          team.team_reduce(Max<int>(highest), value);
          expect(2, highest == size - 1);
          value = rank;
          team.team_broadcast(value, size - 1);
          expect(3, value == size - 1);
          single(
              PerTeam(team), [&](int& chosen) { chosen = 100 + rank, atomic_add(&threads(), size); }, value);
          single(PerThread(team), [&](int& chosen) { chosen += rank; }, value);
          expect(4, value == 100 + rank);
          expect(5, team.team_scan(1, &accumulator()) % size == rank);
        });
    EXPECT_THAT(values_of(View<int*, TypeParam>(errors)), Each(0));
    EXPECT_EQ(values_of(accumulator), values_of(threads));
  }
}

TYPED_TEST(teams, scratch_memory_belongs_to_one_team_or_thread_at_both_levels) {
  using Shared = Scratch<double*, TypeParam>;
  using Own = Scratch<char[3], TypeParam>;
  constexpr int n = 100;
  for (const int level : {0, 1}) {
    // More teams than run at once, so that the memory is used again.
    for (auto policy : shapes<TypeParam>(level == 0 ? 40 : 300)) {
      policy.set_scratch_size(level, PerTeam(Shared::shmem_size(n)), PerThread(Own::shmem_size()));
      int errors = -1;
      parallel_reduce(
          policy,
          KOKKOS_LAMBDA(const Member<TypeParam>& team, int& count) {
            const Own own(team.thread_scratch(level));
            const Shared shared(team.team_scratch(level), n);
            single(PerThread(team), [&] { own(2) = static_cast<char>(team.team_rank()); });
            parallel_for(TeamVectorRange(team, n), [&](int i) { shared(i) = team.league_rank() + i; });
            team.team_barrier();
            count += own(2) != static_cast<char>(team.team_rank());
            count += team.team_scratch(level).get_shmem(1 << 20) != nullptr;
            for (int i = 0; i < n; ++i) count += shared(i) != team.league_rank() + i;
          },
          errors);
      EXPECT_EQ(errors, 0);
    }
  }
}

SUITE_ON(device_and_host, team_tools);

/// Asks for its scratch memory in the old way.
template <class Space>
struct SortRows {
  View<int**, Space> rows;

  std::size_t team_shmem_size(int /*team_size*/) const {
    return Scratch<int*, Space>::shmem_size(rows.extent(1));
  }
  void operator()(const Member<Space>& team) const {
    const auto row = subview(rows, team.league_rank(), ALL);
    const Scratch<int*, Space> keys(team.team_shmem(), row.size());
    Experimental::local_deep_copy(team, keys, row);
    Experimental::sort_by_key_team(team, keys, row, std::greater<>());
  }
};

TYPED_TEST(team_tools, a_team_sorts_a_length_that_is_no_power_of_two) {
  const View<int**, TypeParam> rows("rows", 2, 77);
  deep_copy(subview(rows, 1, ALL), view_of<TypeParam>(tabulate(77, [](int i) { return i * 30 % 77; })));
  parallel_for(TeamPolicy<TypeParam>(2, 3, 2), SortRows<TypeParam>{rows});
  EXPECT_EQ(values_of(subview(rows, 1, ALL)), tabulate(77, [](int i) { return 76 - i; }));
}

template <class Space>
struct CountsGrants {
  std::size_t shmem_size(int team_size) const { return 512 * team_size; }
  void operator()(const Member<Space>& team, int& count) const {
    count += team.team_shmem().get_shmem(1024) != nullptr;
  }
};

TYPED_TEST(team_tools, a_functor_may_ask_for_scratch_memory_with_shmem_size) {
  int granted = 0;
  parallel_reduce(TeamPolicy<TypeParam>(3, 2), CountsGrants<TypeParam>(), granted);
  EXPECT_EQ(granted, 6);
}

struct by_remainder {
  using value_type = int[];
  int value_count = 3;
  void operator()(int i, int* sums) const { sums[i % 3] += i; }
};

TYPED_TEST(team_tools, a_nested_reduction_fills_an_array) {
  for (const auto& policy : shapes<TypeParam>(2)) {
    const View<int, TypeParam> errors("errors");
    parallel_for(
        policy, KOKKOS_LAMBDA(const Member<TypeParam>& team) {
          int sums[4] = {-1, -1, -1, -1};
          parallel_reduce(TeamVectorRange(team, 30), by_remainder(), sums);
          if (sums[0] != 135 || sums[1] != 145 || sums[2] != 155 || sums[3] != -1) atomic_inc(&errors());
        });
    EXPECT_THAT(values_of(errors), Each(0));
  }
}

TYPED_TEST(team_tools, no_two_threads_hold_one_token) {
  const Experimental::UniqueToken<TypeParam> tokens;
  const View<int*, TypeParam> holders("holders", tokens.size());
  int clashes = -1;
  parallel_reduce(
      RangePolicy<TypeParam>(0, 100'000),
      KOKKOS_LAMBDA(int, int& count) {
        const Experimental::AcquireUniqueToken<TypeParam> token(tokens);
        count += atomic_fetch_inc(&holders(token.value()));
        atomic_dec(&holders(token.value()));
      },
      clashes);
  EXPECT_EQ(clashes, 0);
}

TYPED_TEST(team_tools, a_team_that_cannot_run_is_refused_with_the_limit) {
  using Policy = TeamPolicy<TypeParam>;
  const auto idle = KOKKOS_LAMBDA(const Member<TypeParam>&){};
  const auto launch_of = [&](const Policy& policy) {
    return [=] { parallel_for("assemble", policy, idle); };
  };
  const int largest = Policy(1, AUTO).team_size_max(idle, ParallelForTag());
  const int capacity = Policy::scratch_size_max(0);
  EXPECT_NO_THROW(launch_of(Policy(1, largest).set_scratch_size(0, PerTeam(capacity)))());
  EXPECT_THAT(launch_of(Policy(1, largest + 1)),
              is_refused_with("\"assemble\"", "allows " + std::to_string(largest), "AUTO"));
  EXPECT_THAT(launch_of(Policy(1, 1).set_scratch_size(0, PerTeam(2 * capacity))),
              is_refused_with(std::to_string(2 * capacity), "use level 1"));
  EXPECT_THAT(launch_of(Policy(-1, 1)), is_refused_with("league size is -1"));
  EXPECT_THAT(launch_of(Policy(1, 0)), is_refused_with("at least 1"));
  EXPECT_THAT([] { Policy(1, 1).set_scratch_size(2, PerTeam(1)); }, is_refused_with("level 2"));
}

}  // namespace
