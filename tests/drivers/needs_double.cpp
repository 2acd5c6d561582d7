// Says which device is the default for a program that has a kernel with doubles.
#include <sycl/sycl.hpp>

int main(int count, char** /*arguments*/) {
  sycl::queue q;
  if (count > 1) q.single_task([=, x = sycl::malloc_device<double>(1, q)] { *x *= count; }).wait();
  std::puts(q.get_device().is_gpu() ? "a GPU" : "no GPU");
}
