#include <sycl/sycl.hpp>

void misuse(sycl::queue& q, int* p, int n) {
  q.parallel_for(4, [=](sycl::id<1>) mutable { ++n; });
  q.submit([&](sycl::handler& group) { group.set_arg(0, std::vector{p}); });
  sycl::vec<int, 5> five;
  struct alignas(256) padded {};
  const sycl::buffer<padded> over_aligned(1);
}

void multiply_floats(sycl::sub_group group) {
  using namespace sycl::ext::oneapi::experimental::matrix;
  const joint_matrix<sycl::sub_group, float, use::a, 8, 8, layout::row_major> a;
  const joint_matrix<sycl::sub_group, float, use::b, 8, 8, layout::row_major> b;
  joint_matrix<sycl::sub_group, float, use::accumulator, 8, 8> c;
  joint_matrix_mad(group, c, a, b, c);
}
