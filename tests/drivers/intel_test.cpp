// What Intel's GPU driver accepts. In its capture mode no kernel runs, so there are no results to check.
#include "support/device_test.hpp"

namespace {

using intel = device_test;

TEST_F(intel, a_kernel_may_have_sub_groups_of_sixteen) {
  int* const votes = shared<int>(64);
  EXPECT_NO_THROW(
      q.parallel_for(sycl::nd_range<1>(64, 64), [=](sycl::nd_item<1> it) [[sycl::reqd_sub_group_size(16)]] {
         const sycl::sub_group group = it.get_sub_group();
         int& own = votes[it.get_global_id(0)];
         own = sycl::any_of_group(group, sycl::shift_group_left(group, own) > 0) ? 1 : 0;
       }).wait_and_throw());
}

TEST_F(intel, an_allocation_may_pass_four_gibibytes) {
  constexpr std::size_t bytes = std::size_t{5} << 30;
  EXPECT_GE(q.get_device().get_info<sycl::info::device::max_mem_alloc_size>(), bytes);
  void* const memory = sycl::malloc_device(bytes, q);
  EXPECT_NE(memory, nullptr);
  sycl::free(memory, q);
}

TEST_F(intel, a_part_of_a_two_dimensional_buffer_is_copied) {
  sycl::buffer<int, 2> from(sycl::range(100, 100));
  int* const to = shared<int>(900);
  EXPECT_NO_THROW(q.submit([&](sycl::handler& h) {
                     h.copy(sycl::accessor(from, h, sycl::range(30, 30), sycl::id(5, 5), sycl::read_only),
                            to);
                   }).wait_and_throw());
}

TEST_F(intel, printing_a_float_needs_no_double) {
  const float* const value = shared<float>();
  EXPECT_NO_THROW(q.single_task([=] {
                     sycl::ext::oneapi::experimental::printf("%f\n", *value);
                     std::printf("%f %f\n", *value, 0.5F);
                   }).wait_and_throw());
}

}  // namespace
