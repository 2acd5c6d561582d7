// A library with a kernel, for a program to open and close.
#include <sycl/sycl.hpp>

extern "C" void submit_doubling(sycl::queue& queue, int* value) {
  queue.single_task([=] { *value *= 2; });
}
