// usage: first_group COMMAND   Makes a queue, runs the command, and then launches a kernel with work-groups.
#include "cuda/fake_driver.hpp"

#include <sycl/sycl.hpp>

#include <cstdio>
#include <cstdlib>

int main(int argc, char** argv) try {
  sycl::queue queue;
  if (argc != 2 || std::system(argv[1]) != 0) return 1;
  int* const data = sycl::malloc_device<int>(64, queue);
  queue.parallel_for(sycl::nd_range<1>(64, 32), [=](sycl::nd_item<1> at) { data[at.get_global_id(0)] = 1; });
  sycl::free(data, queue);
  std::printf("%d loaded\n", fake_cuda::loaded_modules.load());
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
