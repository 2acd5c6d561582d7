#include "library.hpp"

static void set(sycl::queue& q, int* value) {
  q.single_task([=] { *value = 10; }).wait();
}

int main() {
  sycl::queue q;
  int* const values = sycl::malloc_shared<int>(4, q);
  set(q, values);
  increment(q, values);
  run_library_kernels(q, values + 1);
  q.submit([&](sycl::handler& group) {
     group.set_specialization_constant<factor>(3);
     group.single_task(
         [=](sycl::kernel_handler constants) { values[2] = scaled(scaled(5, constants), constants); });
   }).wait();
  q.copy(calls, values + 3).wait();

  // Nothing waits for this, and it is printed all the same.
  q.submit([&, kernels = sycl::get_kernel_ids().size()](sycl::handler& group) {
    const sycl::stream out(64, 64, group);
    group.single_task([=] {
      out << sycl::int4(values[0], values[1], values[2], values[3]) << " from " << kernels << " kernels";
    });
  });
}
