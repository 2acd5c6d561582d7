#include "library.hpp"

sycl::ext::oneapi::experimental::device_global<int> calls;

SYCL_EXTERNAL int scaled(int x, sycl::kernel_handler constants) {
  calls += 1;
  return x * constants.get_specialization_constant<factor>();
}

// The other file has a different kernel with the same mangled name.
static void set(sycl::queue& q, int* value) {
  q.single_task([=] { *value = 20; }).wait();
}

void run_library_kernels(sycl::queue& q, int* values) {
  set(q, values);
  increment(q, values);
}
