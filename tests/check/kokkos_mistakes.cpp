// Kokkos programs with one mistake each, and one that only looks wrong.
#include "check/cases.hpp"

#include <Kokkos_Core.hpp>

namespace {

using team_policy = Kokkos::TeamPolicy<>;
using member = team_policy::member_type;
using scratch_view = Kokkos::View<int*, member::scratch_memory_space, Kokkos::MemoryUnmanaged>;

}  // namespace

CASE(lanes_store_their_threads_result) {
  const Kokkos::View<int*> sums("sums", 20);
  const Kokkos::View<char*> counts("counts", 3);
  Kokkos::parallel_for(
      team_policy(2, 10, 4), KOKKOS_LAMBDA(const member& team) {
        const int row = team.league_rank() * 10 + team.team_rank();
        for (int round = 0; round <= row % 3; ++round) {
          int sum = 0;
          Kokkos::parallel_reduce(
              Kokkos::ThreadVectorRange(team, row), [](int i, int& own) { own += i; }, sum);
          sums(row) = sum;
        }
        team.team_barrier();
        Kokkos::atomic_inc(&counts(sums(row) % 3));
      });
}

CASE(view_indices_swapped) {
  const Kokkos::View<double**> field("temperature", 4, 8);  // BUG view_indices_swapped
  Kokkos::parallel_for(
      "heat step", 5, KOKKOS_LAMBDA(int i) {
        field(i, 0) = 1;  // BUG view_indices_swapped
      });
}

CASE(host_view_in_a_kernel) {
  const Kokkos::View<int*, Kokkos::HostSpace> weights("weights", 8);  // BUG host_view_in_a_kernel
  int total = 0;
  Kokkos::parallel_reduce(
      8,
      KOKKOS_LAMBDA(int i, int& sum) {
        sum += weights(i);  // BUG host_view_in_a_kernel
      },
      total);
}

CASE(view_without_initializing) {
  const Kokkos::View<int*> bins(Kokkos::view_alloc(Kokkos::WithoutInitializing, "bins"), 8);
  Kokkos::parallel_for(
      64, KOKKOS_LAMBDA(int i) {
        Kokkos::atomic_add(&bins(i % 8), 1);  // BUG view_without_initializing
      });
}

CASE(view_outlived_by_its_pointer) {
  int* data = Kokkos::View<int*>("short-lived", 8).data();  // BUG view_outlived_by_its_pointer
  Kokkos::parallel_for(
      8, KOKKOS_LAMBDA(int i) {
        data[i] = i;  // BUG view_outlived_by_its_pointer
      });
}

CASE(kokkos_double_free) {
  void* memory = Kokkos::kokkos_malloc("raw", 64);
  Kokkos::kokkos_free(memory);  // BUG kokkos_double_free
  Kokkos::kokkos_free(memory);  // BUG kokkos_double_free
}

CASE(missing_team_barrier) {
  const Kokkos::View<int*> out("out", 8);
  const auto policy = team_policy(1, 8).set_scratch_size(0, Kokkos::PerTeam(scratch_view::shmem_size(8)));
  Kokkos::parallel_for(
      policy, KOKKOS_LAMBDA(const member& team) {
        const scratch_view tile(team.team_scratch(0), 8);
        tile(team.team_rank()) = 1;                          // BUG missing_team_barrier
        out(team.team_rank()) = tile(7 - team.team_rank());  // BUG missing_team_barrier
      });
}

CASE(threads_share_a_sum) {
  const Kokkos::View<int> sum("sum");
  Kokkos::parallel_for(
      team_policy(1, 8), KOKKOS_LAMBDA(const member& team) {
        Kokkos::parallel_for(Kokkos::TeamThreadRange(team, 8), [&](int i) {
          sum() += i + 1;  // BUG threads_share_a_sum
        });
      });
}

CASE(lanes_share_a_sum) {
  const Kokkos::View<int*> sums("sums", 8);
  Kokkos::parallel_for(
      team_policy(1, 8, 4), KOKKOS_LAMBDA(const member& team) {
        sums(team.team_rank()) += 1;  // BUG lanes_share_a_sum
      });
}

CASE(teams_share_a_sum) {
  const Kokkos::View<int> sum("sum");
  Kokkos::parallel_for(
      team_policy(2, 1), KOKKOS_LAMBDA(const member&) {
        sum() += 1;  // BUG teams_share_a_sum
      });
}

CASE(iterations_share_a_sum) {
  const Kokkos::View<int> sum("sum");
  Kokkos::parallel_for(
      "add [all]", 8, KOKKOS_LAMBDA(int) {
        sum() += 1;  // BUG iterations_share_a_sum
      });
}

CASE(instances_without_a_fence) {
  const Kokkos::View<int*> shared("both", 8);
  for (const auto& instance : Kokkos::Experimental::partition_space(Kokkos::DefaultExecutionSpace(), 1, 1)) {
    Kokkos::parallel_for(
        Kokkos::RangePolicy<>(instance, 0, 8), KOKKOS_LAMBDA(int i) {
          shared(i) = i;  // BUG instances_without_a_fence
        });
  }
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos;
  cases().at(argv[argc - 1])();
}
