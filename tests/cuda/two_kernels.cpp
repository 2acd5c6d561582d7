// Launches two kernels that can be specialised. Given a number, it first waits until the driver has loaded so
// many modules.
#include "cuda/fake_driver.hpp"

#include <sycl/sycl.hpp>

#include <cstdio>
#include <string>
#include <thread>

int main(int argc, char** argv) try {
  sycl::queue queue;
  while (argc > 1 && fake_cuda::loaded_modules < std::stoi(argv[1])) std::this_thread::yield();
  std::size_t size = 8192;
  int* const data = sycl::malloc_device<int>(size, queue);
  queue.parallel_for(size, [=](std::size_t i) { data[i % size] = 1; });
  queue.parallel_for(size, [=](std::size_t i) { data[i % size] *= 2; });
  sycl::free(data, queue);
  std::printf("%d loaded\n", fake_cuda::loaded_modules.load());
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
