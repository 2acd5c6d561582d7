#include <sycl/sycl.hpp>

#include <cstdio>

int main() {
  sycl::queue queue;
  long* sum = sycl::malloc_shared<long>(1, queue);
  *sum = 0;
  queue.parallel_for(1000, sycl::reduction(sum, sycl::plus<>()), [](long i, auto& s) { s += i * i; }).wait();
  std::printf("%ld on %s\n", *sum, queue.get_device().get_info<sycl::info::device::name>().c_str());
  const bool right = *sum == 332833500;
  sycl::free(sum, queue);
  return right ? 0 : 1;
}
