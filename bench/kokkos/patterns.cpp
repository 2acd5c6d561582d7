// Kokkos's patterns and algorithms, one at a time.
#include <Kokkos_Sort.hpp>

#include <numeric>

#include "support.hpp"

using namespace bench;

device_description bench::describe_device() {
  static const Kokkos::ScopeGuard running;
  // Kokkos has no portable way to ask, but only a GPU has this many threads.
  const int threads = Kokkos::DefaultExecutionSpace().concurrency();
  return {threads > 256 * Kokkos::DefaultHostExecutionSpace().concurrency() + 16384,
          std::string("Kokkos::") + Kokkos::DefaultExecutionSpace::name()};
}

BENCH(workload, triad) {
  const size_t n = pick(1000, 1 << 23, 1 << 27);
  const Kokkos::View<double*> a("a", n), b("b", n), c("c", n);
  Kokkos::deep_copy(b, 1.0);
  Kokkos::deep_copy(c, 4.0);
  const double seconds = time_fenced(
      [&] { Kokkos::parallel_for("triad", n, KOKKOS_LAMBDA(int i) { a(i) = b(i) + 0.5 * c(i); }); });
  const auto found = on_host(a);
  return {seconds, {24.0 * n, 2.0 * n}, holds(n, [&](size_t i) { return found(i) == 3; })};
}

BENCH(workload, scan) {
  const size_t n = pick(1000, 1 << 23, 1 << 26);
  vector<int> counts = random_values<int>(n, 0, 16, 4);
  const Kokkos::View<int*> input = on_device(counts), offsets("offsets", n);
  int total = 0;
  const double seconds = time_step([&] {
    Kokkos::parallel_scan(
        "offsets", n,
        KOKKOS_LAMBDA(int i, int& sum, bool is_final) {
          if (is_final) offsets(i) = sum;
          sum += input(i);
        },
        total);
  });
  std::partial_sum(counts.begin(), counts.end(), counts.begin());
  const auto found = on_host(offsets);
  return {seconds, {8.0 * n, 0}, total == counts.back() && holds(n - 1, [&](size_t i) {
                                   return found(i + 1) == counts[i];
                                 })};
}

BENCH(workload, reducers) {
  const size_t n = pick(1000, 1 << 23, 1 << 27);
  const vector<double> values = random_values<double>(n, -1, 1, 5);
  const Kokkos::View<double*> x = on_device(values);
  using Lowest = Kokkos::MinLoc<double, int>;
  Lowest::value_type lowest;
  double highest = 0;
  double squares = 0;
  const double seconds = time_step([&] {
    Kokkos::parallel_reduce(
        "statistics", n,
        KOKKOS_LAMBDA(int i, Lowest::value_type& low, double& high, double& sum) {
          if (x(i) < low.val) low = {x(i), i};
          if (x(i) > high) high = x(i);
          sum += x(i) * x(i);
        },
        Lowest(lowest), Kokkos::Max<double>(highest), squares);
  });
  const auto [low, high] = std::minmax_element(values.begin(), values.end());
  return {seconds,
          {8.0 * n, 4.0 * n},
          values[lowest.loc] == *low && highest == *high &&
              close(squares, std::inner_product(values.begin(), values.end(), values.begin(), 0.0))};
}

// The charge deposition of a particle-in-cell code, whose particles are roughly in cell order.
BENCH(workload, atomics) {
  constexpr int per_cell = 8;
  const int cells = pick(100, 1 << 18, 1 << 22);
  const int particles = cells * per_cell;
  const Kokkos::View<double*> position("position", particles), charge("charge", cells + 33);
  Kokkos::parallel_for(
      "place", particles, KOKKOS_LAMBDA(int i) {
        const int cell = i / per_cell;
        position(i) = cell + 32.0 * uniform(i);
      });
  const double seconds = time_fenced([&] {
    Kokkos::deep_copy(Kokkos::DefaultExecutionSpace(), charge, 0.0);
    Kokkos::parallel_for(
        "deposit", particles, KOKKOS_LAMBDA(int i) {
          const int cell = static_cast<int>(position(i));
          const double share = position(i) - cell;
          Kokkos::atomic_add(&charge(cell), 1 - share);
          Kokkos::atomic_add(&charge(cell + 1), share);
        });
  });
  const auto found = on_host(charge);
  return {seconds,
          {8.0 * particles + 16.0 * cells, 4.0 * particles},
          close(std::accumulate(found.data(), found.data() + found.size(), 0.0), particles, 1e-9)};
}

BENCH(workload, sort) {
  const size_t n = pick(1000, 1 << 20, 1 << 24);
  vector<float> values = random_values<float>(n, -1, 1, 6);
  const Kokkos::View<float*> unsorted = on_device(values), keys("keys", n);
  const double seconds = time_fenced([&] {
    Kokkos::deep_copy(keys, unsorted);
    Kokkos::sort(keys);
  });
  std::sort(values.begin(), values.end());
  return {seconds, {16.0 * n, 0}, std::equal(values.begin(), values.end(), on_host(keys).data())};
}

static void launch_little() { Kokkos::parallel_for("little", 256, KOKKOS_LAMBDA(int){}); }

BENCH(overhead, launch_and_fence) {
  describe_device();
  return {time_each([] { launch_little(), Kokkos::fence(); }), {}};
}

BENCH(overhead, launch_in_a_stream) {
  describe_device();
  return {time_each(launch_little, [] { Kokkos::fence(); }), {}};
}

BENCH(overhead, small_reduction) {
  describe_device();
  int total = 0;
  const double seconds = time_each(
      [&] { Kokkos::parallel_reduce("small", 256, KOKKOS_LAMBDA(int i, int& sum) { sum += i; }, total); });
  return {seconds, {}, total == 255 * 128};
}
