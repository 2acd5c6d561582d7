// Which of a functor's, a reducer's and a value's members a reduction uses, and the team sizes that follow.
#include <Kokkos_Random.hpp>

#include "kokkos/support.hpp"

#include <set>

namespace {

struct Moments {
  double weight = 1;
  Moments& operator+=(const Moments& other) { return weight += other.weight, *this; }
};

}  // namespace

template <>
struct Kokkos::reduction_identity<Moments> {
  static Moments sum() { return {0}; }
};

using namespace Kokkos;

namespace {

SUITE_ON(device_and_host, members);

struct Helpers {
  void join(int /*a*/, int /*b*/) const {}
  int init(int& x) const { return x = 5; }
  void final(const int& /*x*/) const { Kokkos::abort("a helper was called"); }
  void operator()(int, int& sum) const { ++sum; }
  void operator()(int, int& sum, bool) const { ++sum; }
};

struct Wanted {};
struct Other {};

struct Base {
  static void init(int& value) { value = -1000; }
};

struct Tagged : Base {
  void join(Other, int& a, const int& b) const { a += b; }
  void join(const Wanted&, int& a, const int& b) const { a = a < b ? b : a; }
  template <class T>
  void final(T& value) const {
    value *= 2;
  }
  void operator()(Wanted, int i, int& most) const { most = most < -i - 1 ? -i - 1 : most; }
};

struct Older {
  void init(int& value) const { value = 1; }
  void join(volatile int& a, const volatile int& b) const { a = a * b; }
  void operator()(int i, int& product) const { product *= i % 100 == 0 ? 2 : 1; }
};

TYPED_TEST(members, a_helper_that_only_has_the_name_is_left_alone) {
  int sum = 0;
  parallel_reduce(RangePolicy<TypeParam>(0, 1000), Helpers(), sum);
  EXPECT_EQ(sum, 1000);
  parallel_scan(RangePolicy<TypeParam>(0, 100'000), Helpers(), sum);
  EXPECT_EQ(sum, 100'000);
}

TYPED_TEST(members, may_be_static_inherited_tagged_templates_or_volatile) {
  int result = 0;
  parallel_reduce(RangePolicy<TypeParam, Wanted>(0, 1000), Tagged(), result);
  EXPECT_EQ(result, -2);
  parallel_reduce(RangePolicy<TypeParam>(0, 1000), Older(), result);
  EXPECT_EQ(result, 1024);
}

TYPED_TEST(members, each_of_several_results_starts_from_its_types_identity) {
  Moments total;
  const View<Moments, TypeParam> in_view("total");
  int count = 0;
  parallel_reduce(
      RangePolicy<TypeParam>(0, 1000),
      KOKKOS_LAMBDA(int, Moments& a, Moments& b, int& n) { a += Moments(), b += Moments(), ++n; }, total,
      in_view, count);
  EXPECT_EQ(total.weight, 1000);
  EXPECT_EQ(create_mirror_view_and_copy(HostSpace(), in_view)().weight, 1000);
}

struct Named {
  using reducer_type = Named;
};
struct Wrapper {
  using team_handle = TeamPolicy<>::member_type;
};
static_assert(is_reducer_v<Named> && !is_team_handle_v<Wrapper>);

template <int Count>
struct Sums {
  double each[Count] = {};
  Sums& operator+=(const Sums& other) {
    for (int i = 0; i < Count; ++i) each[i] += other.each[i];
    return *this;
  }
};

template <class Member>
struct Hungry {
  std::size_t for_each_thread;
  std::size_t team_shmem_size(int threads) const { return threads * for_each_thread; }
  void operator()(const Member& team, Sums<16>& total) const {
    Sums<5> inner;
    parallel_reduce(TeamThreadRange(team, 3), [](int, Sums<5>& own) { own.each[0] += 1; }, inner);
    if (team.team_rank() == 0) total.each[0] += inner.each[0];
  }
};

TYPED_TEST(members, the_largest_and_the_recommended_team_can_run_with_all_the_scratch_memory) {
  using Policy = TeamPolicy<TypeParam>;
  const std::size_t all = Policy::scratch_size_max(0);
  for (const auto& [for_team, for_each_thread] :
       {std::pair<std::size_t, std::size_t>{all, 0}, {0, all / 5}}) {
    const Hungry<typename Policy::member_type> functor{for_each_thread};
    const auto policy = [bytes = for_team](auto threads) {
      return Policy(10, threads).set_scratch_size(0, PerTeam(bytes));
    };
    for (const Policy& chosen :
         {policy(AUTO), policy(policy(AUTO).team_size_max(functor, ParallelReduceTag())),
          policy(policy(AUTO).team_size_recommended(functor, ParallelReduceTag()))}) {
      Sums<16> total;
      parallel_reduce(chosen, functor, total);
      EXPECT_EQ(total.each[0], 30);
    }
  }
}

TYPED_TEST(members, threads_that_meet_at_one_state_of_a_pool_draw_different_numbers) {
  constexpr int count = 200'000;
  const Random_XorShift64_Pool<TypeParam> pool(7);
  const View<std::uint64_t*, TypeParam> drawn("drawn", count);
  parallel_for(
      RangePolicy<TypeParam>(0, count), KOKKOS_LAMBDA(int i) {
        auto generator = pool.get_state(3);
        drawn(i) = generator.urand64();
        pool.free_state(generator);
      });
  const std::vector<std::uint64_t> values = values_of(drawn);
  EXPECT_EQ(std::set(values.begin(), values.end()).size(), count);
}

TEST(unique_token, may_be_taken_in_a_reduction_and_in_a_scan) {
  const std::string device = std::getenv("SPOKE_DEVICE") ? std::getenv("SPOKE_DEVICE") : "";
  if (device == "opencl" || device == "level_zero")
    GTEST_SKIP() << "the driver may run a sub-group's work-items in step";
  const Experimental::UniqueToken<> tokens(2);
  const View<int*> uses("uses", 2);
  const auto use = KOKKOS_LAMBDA {
    const int token = tokens.acquire();
    uses(token) += 1;
    tokens.release(token);
  };
  int count = 0;
  parallel_reduce(1000, KOKKOS_LAMBDA(int, int& sum) { use(), ++sum; }, count);
  parallel_scan(
      1000, KOKKOS_LAMBDA(int, int& sum, bool is_final) {
        if (is_final) use();
        ++sum;
      });
  EXPECT_EQ(values_of(uses)[0] + values_of(uses)[1], 2000);
}

}  // namespace
