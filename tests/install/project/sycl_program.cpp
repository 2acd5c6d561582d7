#include <sycl/sycl.hpp>

std::string verdict(bool right);
SYCL_EXTERNAL float round_trip(float x);

int main() {
  sycl::queue queue;
  auto* const sum = sycl::malloc_shared<float>(1, queue);
  queue.parallel_for(sycl::nd_range<1>(64, 64), [=](sycl::nd_item<1> item) {
    const float total =
        sycl::reduce_over_group(item.get_group(), round_trip(item.get_local_id(0)), sycl::plus<>());
    if (item.get_group().leader()) *sum = total;
  });
  queue.wait();
  std::cout << "SYCL is " << verdict(std::abs(*sum - 2016) < 0.1F) << '\n';
}
