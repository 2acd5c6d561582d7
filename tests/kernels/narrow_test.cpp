// A program of its own, since the macro holds for all of one.
#define SPOKE_NARROW_SUB_GROUPS
#include "support/device_test.hpp"

namespace {

namespace oneapi = sycl::ext::oneapi::experimental;
using testing::ElementsAre;
using narrow = device_test;

bool has_width(const sycl::device& target, std::size_t width) {
  return target.get_backend() == sycl::backend::ext_oneapi_cuda ||
         std::ranges::count(target.get_info<sycl::info::device::sub_group_sizes>(), width) != 0;
}

template <unsigned Width>
void expect_sub_groups_of(sycl::queue& q, std::array<unsigned, 5>* seen) {
  if (!has_width(q.get_device(), Width)) return;
  q.parallel_for(sycl::nd_range<1>(128, 64), oneapi::properties{oneapi::sub_group_size<Width>},
                 [=](sycl::nd_item<1> it) {
                   const sycl::sub_group own = it.get_sub_group();
                   const unsigned i = it.get_global_id(0);
                   // Neighbouring sub-groups part here.
                   if (own.get_group_linear_id() % 2 == 1) sycl::group_barrier(own);
                   seen[i] = {own.get_local_linear_range(), sycl::reduce_over_group(own, i, sycl::plus<>()),
                              sycl::group_broadcast(own, i, 1), sycl::permute_group_by_xor(own, i, 3),
                              sycl::ext::oneapi::group_ballot(own, i % 64 < 20).count()};
                 })
      .wait();
  for (unsigned i = 0; i < 128; ++i) {
    const unsigned first = i / Width * Width;
    EXPECT_THAT(seen[i], ElementsAre(Width, Width * first + Width * (Width - 1) / 2, first + 1, i ^ 3,
                                     std::clamp<int>(20 - first % 64, 0, Width)));
  }
}

TEST_F(narrow, a_required_sub_group_may_be_narrower_than_the_usual_one) {
  auto* const seen = shared<std::array<unsigned, 5>>(128);
  expect_sub_groups_of<8>(q, seen);
  expect_sub_groups_of<16>(q, seen);
}

}  // namespace
