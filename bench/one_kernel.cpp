// The program whose compilation and start-up are timed. It prints the seconds that its first launch took.
#include <sycl/sycl.hpp>

#include <chrono>
#include <cmath>
#include <cstdio>

int main() {
  constexpr std::size_t n = 1024;
  sycl::queue queue;
  float* y = sycl::malloc_shared<float>(n, queue);

  const auto start = std::chrono::steady_clock::now();
  queue.parallel_for(n, [=](sycl::id<1> i) { y[i] = 2 * sycl::sqrt(static_cast<float>(i[0])) + 1; }).wait();
  std::printf("%.6g\n", std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());

  const bool correct = std::abs(y[100] - 21) < 1e-4F;
  sycl::free(y, queue);
  return correct ? 0 : 1;
}
