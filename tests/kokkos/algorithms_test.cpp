// Random numbers, sorts and the standard algorithms.
#include <Kokkos_Random.hpp>
#include <Kokkos_Sort.hpp>
#include <Kokkos_StdAlgorithms.hpp>

#include <numeric>
#include <random>
#include <set>

#include "kokkos/support.hpp"

using namespace Kokkos;
namespace ke = Kokkos::Experimental;
using testing::Each;
using testing::ElementsAre;

namespace {

template <class T>
std::vector<T> shuffled_numbers(int count) {
  std::mt19937_64 bits(count);
  return tabulate(count, [&](int i) -> T {
    return static_cast<T>(static_cast<long>(bits()) >> (i % 3 * 25)) / static_cast<T>(3);
  });
}

template <class T, class... Less>
std::vector<T> sorted(std::vector<T> values, Less... less) {
  std::sort(values.begin(), values.end(), less...);
  return values;
}

SUITE_ON(device_and_host, algorithms);

TYPED_TEST(algorithms, a_pool_never_repeats_a_stream_even_with_fewer_states_than_threads) {
  constexpr int n = 20'000;
  const Random_XorShift1024_Pool<TypeParam> pool(1, 4);
  const View<std::uint64_t**, TypeParam> draws("draws", n, 2);
  for (int launch = 0; launch < 2; ++launch) {
    parallel_for(
        RangePolicy<TypeParam>(0, n), KOKKOS_LAMBDA(int i) {
          auto generator = pool.get_state();
          draws(i, launch) = generator.urand64();
          pool.free_state(generator);
        });
  }
  const auto all = values_of(draws);
  EXPECT_EQ(std::set(all.begin(), all.end()).size(), all.size());
}

TYPED_TEST(algorithms, distributions_have_the_right_moments) {
  constexpr int n = 100'000;
  const Random_XorShift64_Pool<TypeParam> pool(2);
  double uniform = 0, squares = 0, dice = 0;
  parallel_reduce(
      RangePolicy<TypeParam>(0, n),
      KOKKOS_LAMBDA(int, double& u, double& s, double& d) {
        auto generator = pool.get_state();
        u += generator.drand(2, 4);
        s += pow(generator.normal(), 2);
        d += generator.rand(1, 7) + static_cast<double>(generator.rand64(-5, 6));
      },
      uniform, squares, dice);
  EXPECT_NEAR(uniform / n, 3, 0.015);
  EXPECT_NEAR(squares / n, 1, 0.03);
  EXPECT_NEAR(dice / n, 3.5, 0.08);
}

TEST(random, a_fill_depends_on_the_seed_and_not_on_the_device) {
  const View<int*> device("device", 1000);
  const View<int*, Serial> host("host", 1000);
  const Random_XorShift64_Pool<Serial> pool(3);
  fill_random(device, Random_XorShift64_Pool<>(3), -2, 3);
  fill_random(host, pool, -2, 3);
  const auto values = values_of(device);
  EXPECT_EQ(values_of(host), values);
  EXPECT_THAT(std::set(values.begin(), values.end()), ElementsAre(-2, -1, 0, 1, 2));
  fill_random(host, pool, -2, 3);
  EXPECT_NE(values_of(host), values);
}

template <class T, class Space, class Sort>
void expect_to_sort(const Sort& sort) {
  for (const int n : {2, 300, 70'001}) {
    const auto view = view_of<Space>(shuffled_numbers<T>(n));
    sort(view);
    EXPECT_EQ(values_of(view), sorted(shuffled_numbers<T>(n)));
  }
}

TYPED_TEST(algorithms, numbers_of_either_sign_and_any_size_are_sorted) {
  const auto plainly = [](const auto& view) { sort(view); };
  expect_to_sort<float, TypeParam>(plainly);
  expect_to_sort<long, TypeParam>(plainly);
  expect_to_sort<unsigned, TypeParam>(plainly);
  expect_to_sort<short, TypeParam>(plainly);
}

TEST(sort, the_radix_kernels_of_a_gpu_are_right_on_any_device) {
  expect_to_sort<double, SYCL>([](const auto& view) { Impl::radix_sort(SYCL(), view.data(), view.size()); });
}

TYPED_TEST(algorithms, sort_by_key_keeps_equal_keys_in_order) {
  constexpr int n = 1003;
  const auto key_of = [](int i) { return i * 7 % 10; };
  const auto positions = tabulate(n, [](int i) { return i; });
  const auto keys = view_of<TypeParam>(tabulate(n, key_of));
  const auto values = view_of<TypeParam>(positions);
  ke::sort_by_key(TypeParam(), keys, values, std::greater<>());
  EXPECT_EQ(values_of(values), sorted(positions, [&](int a, int b) {
              return std::pair(-key_of(a), a) < std::pair(-key_of(b), b);
            }));
}

TYPED_TEST(algorithms, bin_sort_moves_whole_rows_with_their_keys) {
  using Keys = View<double*, TypeParam>;
  constexpr int n = 500;
  const Keys keys = view_of<TypeParam>(tabulate(n, [](int i) { return i * 37 % n * 1.0; }));
  const View<double**, TypeParam> rows("rows", n, 2);
  deep_copy(subview(rows, ALL, 1), keys);
  BinSort<Keys, BinOp1D<Keys>> sorter(keys, BinOp1D<Keys>(10, 0, n), true);
  sorter.create_permute_vector();
  sorter.sort(rows);
  EXPECT_EQ(values_of(subview(rows, ALL, 1)), tabulate(n, [](int i) { return i * 1.0; }));
  EXPECT_THAT(values_of(subview(sorter.get_bin_count(), std::pair(0, 10))), Each(50));
}

TEST(bin_sort, few_integers_take_neighbouring_bins) {
  using Keys = View<int*>;
  BinSort<Keys, BinOp1D<Keys>> sorter(view_of<SYCL, int>({2, 0, 2, 1, 2}), BinOp1D<Keys>(3, 0, 2));
  sorter.create_permute_vector();
  EXPECT_THAT(values_of(sorter.get_bin_count()), ElementsAre(1, 1, 3, 0));
}

TYPED_TEST(algorithms, the_standard_algorithms_take_views_or_iterators) {
  const TypeParam space;
  const auto is_even = [](int x) { return x % 2 == 0; };
  const auto numbers = view_of<TypeParam, int>({3, 8, 1, 8, 6, 1});
  const View<int*, TypeParam> out("out", 6);
  EXPECT_EQ(ke::reduce(space, numbers), 27);
  EXPECT_EQ(
      ke::reduce("labelled", space, ke::cbegin(numbers), ke::cbegin(numbers) + 2, 2, std::multiplies<>()),
      48);
  EXPECT_EQ(ke::count_if(space, numbers, is_even), 3);
  EXPECT_EQ(ke::find(space, numbers, 8) - ke::begin(numbers), 1);
  EXPECT_EQ(ke::find(space, numbers, 9), ke::end(numbers));
  EXPECT_EQ(ke::max_element(space, numbers) - ke::begin(numbers), 1);
  EXPECT_FALSE(ke::is_sorted(space, numbers));
  ke::exclusive_scan(space, numbers, out, 10);
  EXPECT_THAT(values_of(out), ElementsAre(10, 13, 21, 22, 30, 36));
  EXPECT_EQ(ke::copy_if(space, numbers, out, is_even) - ke::begin(out), 3);
  ke::reverse(space, out);
  EXPECT_THAT(values_of(out), ElementsAre(36, 30, 22, 6, 8, 8));
  EXPECT_EQ(ke::unique(space, out) - ke::begin(out), 5);
  ke::transform(space, numbers, out, std::negate<>());
  EXPECT_EQ(ke::fill_n(space, ke::begin(out), 2, 0), ke::begin(out) + 2);
  EXPECT_EQ(ke::generate_n(space, out, -1, [] { return 7; }), ke::begin(out));
  EXPECT_TRUE(ke::equal(space, ke::begin(out), ke::begin(out) + 1, ke::begin(out) + 1, ke::begin(out) + 2));
  EXPECT_FALSE(ke::equal(space, ke::begin(out), ke::begin(out) + 1, ke::begin(out), ke::begin(out) + 2));
  EXPECT_THAT(values_of(out), ElementsAre(0, 0, -1, -8, -6, -1));
}

}  // namespace
