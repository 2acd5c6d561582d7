#include <Kokkos_Core.hpp>

#include <cstdio>

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard guard(argc, argv);
  long sum = 0;
  Kokkos::parallel_reduce("sum", 100, KOKKOS_LAMBDA(int i, long& total) { total += i; }, sum);
  std::printf("Kokkos is %s\n", sum == 4950 ? "right" : "wrong");
}
