// Solves Poisson's equation on a square with Jacobi's method, written for Kokkos. The same binary runs on any
// device, and `spoke profile -- ./kokkos_poisson` shows where its time goes, by these labels.
#include <Kokkos_Core.hpp>

#include <cstdio>

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard running(argc, argv);
  constexpr int n = 32;
  constexpr double step = Kokkos::numbers::pi / n;
  const Kokkos::MDRangePolicy<Kokkos::Rank<2>> interior({1, 1}, {n, n});
  Kokkos::View<double**> source("source", n + 1, n + 1), now("now", n + 1, n + 1), next("next", n + 1, n + 1);

  // The solution is sin x sin y.
  Kokkos::parallel_for(
      "set the source", interior, KOKKOS_LAMBDA(int i, int j) {
        source(i, j) = 2 * step * step * Kokkos::sin(i * step) * Kokkos::sin(j * step);
      });

  int sweeps = 0;
  for (double change = 1; change > 1e-7; ++sweeps) {
    Kokkos::parallel_reduce(
        "relax", interior,
        KOKKOS_LAMBDA(int i, int j, double& largest) {
          next(i, j) = (now(i - 1, j) + now(i + 1, j) + now(i, j - 1) + now(i, j + 1) + source(i, j)) / 4;
          largest = Kokkos::max(largest, Kokkos::abs(next(i, j) - now(i, j)));
        },
        Kokkos::Max<double>(change));
    std::swap(now, next);
  }

  const auto solution = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), now);
  std::printf("After %d sweeps the centre is %.4f, and should be 1.\n", sweeps, solution(n / 2, n / 2));
  return Kokkos::abs(solution(n / 2, n / 2) - 1) < 0.002 ? 0 : 1;
}
