// The standard algorithms against the standard library's, on spaces and in teams.
#include "kokkos/support.hpp"

#include <Kokkos_StdAlgorithms.hpp>

#include <numeric>
#include <random>

namespace {

namespace KE = Kokkos::Experimental;

constexpr int length = 77;
constexpr int answers = 12;
const auto is_odd = [](int x) { return x % 2 != 0; };

/// `work` is the data, then room for results, then a place for each answer.
template <class Where, class V>
void run_all(const Where& where, const V& work, int* found) {
  const auto data = KE::begin(work);
  const auto end = data + length;
  const auto out = [&](int k) { return end + k * length; };
  found[0] = KE::search(where, data, end, data + 40, data + 42) - data;
  found[1] = KE::find_end(where, data, end, data + 3, data + 5) - data;
  found[2] = KE::find_first_of(where, data + 9, end, data, data + 1) - data;
  found[3] = KE::search_n(where, data, end, 2, 3) - data;
  found[4] = KE::mismatch(where, data, end, data + 1, end).first - data;
  found[5] = KE::lexicographical_compare(where, data, end, data + 1, end) +
             2 * KE::is_partitioned(where, data, end, is_odd);
  const auto extremes = KE::minmax_element(where, data, end);
  found[6] = extremes.first - data;
  found[7] = extremes.second - data;
  found[8] = KE::partition_copy(where, data, end, out(0), out(1), is_odd).second - out(1);
  KE::rotate_copy(where, data, data + 30, end, out(2));
  KE::transform_exclusive_scan(where, out(2), out(3), out(2), 5, std::plus<>(), is_odd);
  KE::replace_copy(where, data, end, out(3), 2, 9);
  found[9] = KE::unique(where, out(3), out(4)) - out(3);
  KE::fill(where, out(3) + found[9], out(4), 0);
  found[10] = KE::rotate(where, data, data + 11, end) - data;
  found[11] = KE::reduce(where, data, KE::shift_left(where, data, end, 4));
  KE::fill(where, end - 4, end, 0);
}

std::vector<int> input() {
  std::vector<int> work(5 * length + answers);
  std::mt19937 dice(7);
  std::generate_n(work.begin(), length, [&] { return dice() % 5; });
  return work;
}

std::vector<int> expected() {
  std::vector<int> work = input();
  const auto data = work.begin();
  const auto end = data + length;
  const auto out = [&](int k) { return end + k * length; };
  const auto found = out(4);
  found[0] = std::search(data, end, data + 40, data + 42) - data;
  found[1] = std::find_end(data, end, data + 3, data + 5) - data;
  found[2] = std::find_first_of(data + 9, end, data, data + 1) - data;
  found[3] = std::search_n(data, end, 2, 3) - data;
  found[4] = std::mismatch(data, end, data + 1, end).first - data;
  found[5] =
      std::lexicographical_compare(data, end, data + 1, end) + 2 * std::is_partitioned(data, end, is_odd);
  found[6] = std::minmax_element(data, end).first - data;
  found[7] = std::minmax_element(data, end).second - data;
  found[8] = std::partition_copy(data, end, out(0), out(1), is_odd).second - out(1);
  std::vector<int> turned(length);
  std::rotate_copy(data, data + 30, end, turned.begin());
  std::transform_exclusive_scan(turned.begin(), turned.end(), out(2), 5, std::plus<>(), is_odd);
  std::replace_copy(data, end, out(3), 2, 9);
  found[9] = std::unique(out(3), out(4)) - out(3);
  std::fill(out(3) + found[9], out(4), 0);
  found[10] = std::rotate(data, data + 11, end) - data;
  std::fill(std::copy(data + 4, end, data), end, 0);
  found[11] = std::accumulate(data, end, 0);
  return work;
}

SUITE_ON(device_and_host, std_algorithms);

TYPED_TEST(std_algorithms, a_space_gives_what_the_standard_library_does) {
  const auto work = view_of<TypeParam>(input());
  int found[answers];
  run_all(TypeParam(), work, found);
  std::vector<int> results = values_of(work);
  std::copy_n(found, answers, results.end() - answers);
  EXPECT_EQ(results, expected());
}

TYPED_TEST(std_algorithms, so_does_a_team_in_each_of_its_threads) {
  constexpr bool on_device = std::is_same_v<TypeParam, Kokkos::SYCL>;
  const Kokkos::TeamPolicy<TypeParam> policy(1, on_device ? 6 : std::min(TypeParam::concurrency(), 2), 4);
  const auto work = view_of<TypeParam>(input());
  Kokkos::parallel_for(
      policy, KOKKOS_LAMBDA(const typename Kokkos::TeamPolicy<TypeParam>::member_type& team) {
        int found[answers];
        run_all(team, work, found);
        if (team.team_rank() != team.team_size() - 1) return;
        for (int k = 0; k < answers; ++k) work(5 * length + k) = found[k];
      });
  EXPECT_EQ(values_of(work), expected());
}

}  // namespace
