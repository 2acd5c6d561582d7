#include <sycl/sycl.hpp>

void misuse(sycl::queue& q, int* p, int n) {
  q.parallel_for(4, [=](sycl::id<1>) mutable { ++n; });
  q.submit([&](sycl::handler& group) { group.set_arg(0, std::vector{p}); });
  sycl::vec<int, 5> five;
  struct alignas(256) padded {};
  const sycl::buffer<padded> over_aligned(1);
}
