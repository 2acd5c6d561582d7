// Makes a queue, waits until the folder `cache` has a kernel, and then launches one with work-groups.
#include "cuda/fake_driver.hpp"

#include <sycl/sycl.hpp>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <thread>

int main() try {
  sycl::queue queue;
  const auto is_kernel = [](const auto& file) { return file.path().extension() == ".kernel"; };
  while (std::ranges::none_of(std::filesystem::directory_iterator("cache"), is_kernel))
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  int* const data = sycl::malloc_device<int>(64, queue);
  queue.parallel_for(sycl::nd_range<1>(64, 32), [=](sycl::nd_item<1> at) { data[at.get_global_id(0)] = 1; });
  sycl::free(data, queue);
  std::printf("%d loaded\n", fake_cuda::loaded_modules.load());
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
