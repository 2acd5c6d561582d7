// parallel_for, parallel_reduce and parallel_scan over ranges, with the atomics and the maths that they use,
// and the events that they raise.
#include <sycl/queue.hpp>

#include <numeric>

#include "kokkos/support.hpp"

using namespace Kokkos;
using testing::Each;
using testing::ElementsAre;

namespace {

/// Nothing, less than a vector, ragged, and enough for every thread or many work-groups.
constexpr int lengths[] = {0, 1, 5, 1000, 140'001};

SUITE_ON(every_space, patterns);

TYPED_TEST(patterns, a_range_visits_each_index_once) {
  for (const int n : lengths) {
    const View<int*, TypeParam> visits("visits", n);
    parallel_for(
        RangePolicy<TypeParam, Schedule<Dynamic>>(-3, n - 3, ChunkSize(7)),
        KOKKOS_LAMBDA(int i) { ++visits(i + 3); });
    EXPECT_THAT(values_of(visits), Each(1));
  }
}

TYPED_TEST(patterns, an_md_range_visits_each_point_once_in_either_direction) {
  const View<int**, TypeParam> plane("plane", 4, 3);
  parallel_for(
      MDRangePolicy<TypeParam, Rank<2, Iterate::Right, Iterate::Right>>({1, -1}, {plane.extent(0), 1},
                                                                        {2, 2}),
      KOKKOS_LAMBDA(int i, int j) { plane(i, j + 1) += 10 * i + j; });
  EXPECT_THAT(values_of(plane), ElementsAre(0, 9, 19, 29, 0, 10, 20, 30, 0, 0, 0, 0));

  const View<int*****, TypeParam> space("space", 9, 2, 3, 4, 5);
  long total = 0;
  parallel_reduce(
      MDRangePolicy<TypeParam, Rank<5>>({{0, 0, 0, 0, 0}}, Array<int, 5>{9, 2, 3, 4, 5}),
      KOKKOS_LAMBDA(int a, int b, int c, int d, int e, long& sum) { sum += ++space(a, b, c, d, e) * e; },
      total);
  EXPECT_THAT(values_of(space), Each(1));
  EXPECT_EQ(total, 2 * space.size());
}

TYPED_TEST(patterns, several_reducers_work_together_and_ties_go_to_the_lowest_index) {
  using Extremes = MinMaxLoc<const int, int>;
  for (const int n : {25, 140'001}) {
    long count = -1;
    double product = 0;
    unsigned any_bits = 0;
    bool all_small = true;
    Extremes::value_type extremes;
    const View<int, TypeParam> largest("largest");
    parallel_reduce(
        RangePolicy<TypeParam>(0, n),
        KOKKOS_LAMBDA(int i, long& sum, double& factors, unsigned& bits, bool& small,
                      Extremes::value_type& ends, int& most) {
          ++sum;
          factors *= i < 10 ? 2 : 1;
          bits |= 1U << i % 5;
          small = small && i < 100;
          const int value = (i + 4) % 11;
          if (value < ends.min_val) ends.min_val = value, ends.min_loc = i;
          if (value > ends.max_val) ends.max_val = value, ends.max_loc = i;
          most = max(most, -i - 1);
        },
        count, Prod<double>(product), BOr<unsigned>(any_bits), LAnd<bool>(all_small), Extremes(extremes),
        Max(largest));
    EXPECT_EQ(count, n);
    EXPECT_EQ(product, 1024);
    EXPECT_EQ(any_bits, 31);
    EXPECT_EQ(all_small, n <= 100);
    EXPECT_THAT((std::array{extremes.min_val, extremes.min_loc, extremes.max_val, extremes.max_loc}),
                ElementsAre(0, 7, 10, 6));
    EXPECT_THAT(values_of(largest), ElementsAre(-1));
  }
}

static_assert(std::is_same_v<decltype(MinLoc(View<ValLocScalar<float, int>>())),
                             MinLoc<float, int, SYCL::memory_space>>);
static_assert(std::is_same_v<decltype(MinMax(View<MinMaxScalar<int>, HostSpace>())), MinMax<int>>);

/// Its identity is not zero, and it has a tag and a final step.
struct SmallestByResidue {
  struct Tag {};
  using value_type = int[];
  int value_count;

  void operator()(Tag, int i, value_type least) const {
    least[i % value_count] = min(least[i % value_count], -i);
  }
  void init(Tag, value_type least) const { std::fill_n(least, value_count, 9); }
  void join(value_type least, const value_type other) const {
    for (int k = 0; k < value_count; ++k) least[k] = min(least[k], other[k]);
  }
  void final(value_type least) const { least[0] *= 2; }
};

TYPED_TEST(patterns, an_array_reduction_uses_the_functors_init_join_and_final) {
  using Range = RangePolicy<SmallestByResidue::Tag, TypeParam>;
  int least[3] = {};
  parallel_reduce(Range(0, 0), SmallestByResidue{3}, least);
  EXPECT_THAT(least, ElementsAre(18, 9, 9));
  const View<int*, HostSpace> many("many", 2000);
  parallel_reduce(Range(0, 100'000), SmallestByResidue{2000}, many);
  EXPECT_EQ(values_of(many), tabulate(2000, [](int k) { return -(98'000 + k) * (k == 0 ? 2 : 1); }));
}

TYPED_TEST(patterns, a_scan_gives_each_index_the_sum_before_it) {
  for (const int n : lengths) {
    const auto values = view_of<TypeParam>(tabulate(n, [](int i) { return 2L * i + 1; }));
    long total = -1;
    parallel_scan(
        RangePolicy<TypeParam>(7, n + 7),
        KOKKOS_LAMBDA(int i, long& sum, bool is_final) {
          const long own = values(i - 7);
          if (is_final) values(i - 7) = sum;
          sum += own;
        },
        total);
    EXPECT_EQ(values_of(values), tabulate(n, [](long i) { return i * i; }));
    EXPECT_EQ(total, long{n} * n);
  }
}

/// Composes the maps x -> a x + b, which do not commute.
template <class Space>
struct Recurrence {
  using execution_space = Space;
  struct value_type {
    unsigned a, b;
  };
  View<unsigned*, Space> terms;

  void operator()(unsigned i, value_type& map, bool is_final) const {
    join(map, {3, i});
    if (is_final) terms(i) = map.b;
  }
  void init(value_type& map) const { map = {1, 0}; }
  void join(value_type& map, const value_type& later) const {
    map = {later.a * map.a, later.a * map.b + later.b};
  }
};

TYPED_TEST(patterns, a_scan_joins_in_order) {
  const Recurrence<TypeParam> recurrence{View<unsigned*, TypeParam>("terms", lengths[4])};
  parallel_scan(lengths[4], recurrence);
  unsigned term = 0;
  EXPECT_EQ(values_of(recurrence.terms), tabulate(lengths[4], [&](int i) { return term = 3 * term + i; }));
}

SUITE_ON(device_and_host, kernels);

/// Numbers the indices that have each remainder.
template <class Space>
struct numbering {
  using value_type = int[];
  int value_count;
  View<int*, Space> numbers;

  void operator()(int i, int* counts, bool is_final) const {
    if (is_final) numbers(i) = counts[i % value_count];
    ++counts[i % value_count];
  }
};

TYPED_TEST(kernels, an_array_is_scanned_element_by_element) {
  for (const int n : {0, 1, 1000}) {
    const numbering<TypeParam> functor{3, View<int*, TypeParam>("numbers", n)};
    int totals[3] = {-1, -1, -1};
    parallel_scan(RangePolicy<TypeParam, Experimental::StaticBatchSize<4>>(0, n), functor, totals);
    EXPECT_EQ(values_of(functor.numbers), tabulate(n, [](int i) { return i / 3; }));
    EXPECT_THAT(totals, ElementsAre((n + 2) / 3, (n + 1) / 3, n / 3));
  }
}

TYPED_TEST(kernels, a_comparator_chooses_the_extremes_even_against_the_usual_order) {
  using Extremes = MinMaxFirstLastLocCustomComparator<int, int, std::greater<>>;
  Extremes::value_type found{};
  const Extremes extremes(found, {});
  parallel_reduce(
      RangePolicy<TypeParam>(3, 1000),
      KOKKOS_LAMBDA(int i, Extremes::value_type& own) { extremes.join(own, {i % 7, i % 7, i, i}); },
      extremes);
  EXPECT_THAT((std::vector{found.min_val, found.min_loc, found.max_val, found.max_loc}),
              ElementsAre(6, 6, 0, 994));
}

struct Histogram {
  int bins[100] = {};
  void operator+=(const Histogram& other) {
    for (int k = 0; k < 100; ++k) bins[k] += other.bins[k];
  }
};

TYPED_TEST(kernels, a_value_too_large_for_registers_can_be_summed) {
  Histogram found;
  parallel_reduce(
      RangePolicy<TypeParam>(0, 50'000), KOKKOS_LAMBDA(int i, Histogram& part) { ++part.bins[i % 100]; },
      found);
  EXPECT_THAT(found.bins, Each(500));
}

struct Counters {
  char narrow[3];
  short middle;
  int low, high, swapped;
  unsigned long bits;
  float doubled;
  double real;
  complex<float> small;
  complex<double> wide;
};

TYPED_TEST(kernels, atomics_lose_no_update_whatever_the_type) {
  constexpr int n = 3000;
  const View<Counters, TypeParam> all("all");
  const View<int*, TypeParam, MemoryTraits<Atomic>> tickets("tickets", n + 1);
  deep_copy(all, Counters{{1, 0, 3}, 0, 0, 0, 0, 0, 1, 0, {}, {}});
  parallel_for(
      RangePolicy<TypeParam>(0, n), KOKKOS_LAMBDA(int i) {
        Counters& c = all();
        atomic_inc(&c.narrow[1]);
        atomic_sub(&c.middle, 2);
        atomic_min(&c.low, 5 - i);
        atomic_max(&c.high, i);
        atomic_xor(&c.bits, 1UL << i % 64);
        atomic_mul(&c.doubled, i < 20 ? 2 : 1);
        atomic_add(&c.real, 0.5);
        atomic_add(&c.small, complex<float>(1, -1));
        atomic_sub(&c.wide, complex<double>(1, 2));
        if (atomic_compare_exchange(&c.swapped, 0, 1) == 0) atomic_add(&c.swapped, 10);
        tickets(tickets(n)++) += n;
      });
  const Counters c = values_of(all)[0];
  EXPECT_THAT(c.narrow, ElementsAre(1, static_cast<char>(n), 3));
  EXPECT_THAT((std::array<int, 4>{c.middle, c.low, c.high, c.swapped}),
              ElementsAre(-2 * n, 6 - n, n - 1, 11));
  EXPECT_EQ(c.bits, (1UL << n % 64) - 1);
  EXPECT_EQ(c.doubled, 1 << 20);
  EXPECT_EQ(c.real, n / 2);
  EXPECT_EQ(c.small, complex<float>(n, -n));
  EXPECT_EQ(c.wide, complex<double>(-n, -2 * n));
  EXPECT_THAT(values_of(View<int*, TypeParam>(tickets)), Each(n));
}

template <class Complex>
std::array<Complex, 4> complex_formulas(Complex z) {
  const Complex w(0.5, -2);
  return {(z * w - 2.0) / (1.0 - w), exp(z) + conj(z) * abs(w), sqrt(z) * log(w), pow(z, 2.5) + sin(w)};
}

TYPED_TEST(kernels, complex_arithmetic_agrees_with_the_standard_librarys) {
  const auto results = view_of<TypeParam>(std::vector<complex<double>>(4, {-1.5, 0.25}));
  parallel_for(
      RangePolicy<TypeParam>(0, 4), KOKKOS_LAMBDA(int i) { results(i) = complex_formulas(results(i))[i]; });
  const auto expected = complex_formulas(std::complex<double>(-1.5, 0.25));
  for (int i = 0; i < 4; ++i) EXPECT_LT(abs(values_of(results)[i] - expected[i]), 1e-13);
}

TYPED_TEST(kernels, functions_have_their_names_for_float_too) {
  const auto x = view_of<TypeParam, float>({3});
  parallel_for(
      RangePolicy<TypeParam>(0, 1),
      KOKKOS_LAMBDA(int) { x(0) = Kokkos::fdimf(Kokkos::exp2f(x(0)), Kokkos::logbf(x(0))); });
  EXPECT_FLOAT_EQ(values_of(x)[0], 7);
}

TYPED_TEST(kernels, code_for_the_other_side_is_left_out) {
  int sides = 0;
  parallel_reduce(
      RangePolicy<TypeParam>(0, 1),
      KOKKOS_LAMBDA(int, int& sum) {
        KOKKOS_IF_ON_DEVICE((sum += 1;))
        KOKKOS_IF_ON_HOST((sum += std::stoi("2");))
      },
      sides);
  EXPECT_EQ(sides, (std::is_same_v<TypeParam, SYCL> ? 1 : 2));
}

static_assert(bit_ceil(17U) == 32 && bit_floor(17U) == 16 && countl_zero(std::uint8_t{1}) == 7 &&
              countr_zero(0U) == 32 && rotr(1U, 1) == 1U << 31 && byteswap(std::uint16_t{0x1234}) == 0x3412);

TEST(instances, openmp_itself_has_the_threads_that_kokkos_was_given) { EXPECT_EQ(omp_get_max_threads(), 3); }

TEST(instances, a_kernel_may_name_a_host_spaces_thread) {
  int sum = -1;
  parallel_reduce(10, KOKKOS_LAMBDA(int, int& own) { own += 1 + Threads::impl_hardware_thread_id(); }, sum);
  EXPECT_EQ(sum, 10);
}

TEST(instances, each_has_its_own_queue_and_a_global_fence_waits_for_all) {
  sycl::queue own(SYCL().sycl_queue().get_device(), sycl::property::queue::in_order());
  std::vector<SYCL> instances = Experimental::partition_space(SYCL(), 1, 2);
  instances.emplace_back(own);
  EXPECT_NE(instances[0], instances[1]);
  EXPECT_EQ(instances[2].sycl_queue(), own);
  const View<int*, SharedHostPinnedSpace> marks("marks", 3);
  for (int k = 0; k < 3; ++k)
    parallel_for(RangePolicy(instances[k], k, k + 1), KOKKOS_LAMBDA(int i) { marks(i) = i + 1; });
  fence();
  EXPECT_THAT((std::array{marks(0), marks(1), marks(2)}), ElementsAre(1, 2, 3));
  EXPECT_THAT([] { SYCL(sycl::queue{}); }, is_refused_with("in_order"));
}

TEST(instances, a_copy_of_rank_0_follows_the_copy_that_writes_its_source) {
  const SYCL space(sycl::queue(SYCL().sycl_queue().get_device(), sycl::property::queue::in_order()));
  const View<int> first("first"), second("second");
  const View<int, HostSpace> between("between");
  parallel_reduce(RangePolicy(space, 0, 1'000'000), KOKKOS_LAMBDA(int i, int& sum) { sum += i % 2; }, first);
  deep_copy(space, between, first);
  deep_copy(space, second, between);
  EXPECT_THAT(values_of(second), ElementsAre(500'000));
}

std::vector<std::string> events;

struct Idle {
  struct Tag {};
  void operator()(Tag, int) const {}
};

TEST(events, with_no_tuning_tool_a_variable_keeps_its_value) {
  namespace tuning = Tools::Experimental;
  const std::string names[] = {"rows", "columns"};
  const tuning::VariableInfo info{kokkos_value_string, kokkos_value_categorical, kokkos_value_set,
                                  tuning::make_candidate_set(2, names), nullptr};
  EXPECT_STREQ(info.candidates.set.values.string_value[1], "columns");
  tuning::VariableValue order =
      tuning::make_variable_value(tuning::declare_output_type("order", info), names[0]);
  tuning::request_output_values(tuning::get_new_context_id(), 1, &order);
  EXPECT_STREQ(order.value.string_value, "rows");
  EXPECT_NE(tuning::declare_input_type("size", info), order.type_id);
  delete[] info.candidates.set.values.string_value;
}

TEST(events, tools_hear_of_allocations_kernels_and_copies_by_their_labels) {
  namespace tools = Tools::Experimental;
  using Space = Tools::SpaceHandle;
  using std::string, std::uint64_t;
  const tools::EventSet none = tools::get_callbacks();
  tools::set_allocate_data_callback([](Space space, const char* label, const void*, uint64_t bytes) {
    events.push_back(string("allocate ") + label + " " + space.name + " " + std::to_string(bytes));
  });
  tools::set_deallocate_data_callback(
      [](Space, const char* label, const void*, uint64_t) { events.push_back(string("free ") + label); });
  tools::set_begin_parallel_for_callback(
      [](const char* label, std::uint32_t, uint64_t*) { events.emplace_back(label); });
  tools::set_begin_deep_copy_callback(
      [](Space, const char* to, const void*, Space, const char* from, const void*, uint64_t bytes) {
        events.push_back(string("copy ") + from + " to " + to + " " + std::to_string(bytes));
      });
  {
    const View<int*> device("device", 10);
    const auto host = create_mirror_view(WithoutInitializing, device);
    deep_copy(host, device);
    parallel_for(RangePolicy<Idle::Tag>(0, 1), Idle());
  }
  tools::set_callbacks(none);
  EXPECT_THAT(events, ElementsAre("allocate device SYCLDeviceUSM 40",
                                  "Kokkos::View::initialization [device] via memset",
                                  "allocate device_mirror Host 40", "copy device to device_mirror 40",
                                  "(anonymous namespace)::Idle/(anonymous namespace)::Idle::Tag",
                                  "free device_mirror", "free device"));
}

}  // namespace
