#include <sycl/sycl.hpp>

#include <vector>

void misuse(sycl::queue& q, int* p, int n, const std::vector<int>& table) {
#ifdef WARNINGS
  q.single_task([p, &n] { *p = n; });
  q.parallel_for(sycl::nd_range<1>(4, 4), [=](sycl::nd_item<1>) { *p = static_cast<int>(table.size()); });
#else
  q.parallel_for(4, [=](sycl::id<1>) mutable { ++n; });
  q.submit([&](sycl::handler& group) { group.set_arg(0, p); });
  sycl::vec<int, 5> five;
  struct alignas(256) padded {};
  const sycl::buffer<padded> over_aligned(1);
#endif
}
