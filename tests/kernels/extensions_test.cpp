// The oneAPI extensions that kernels use.
#include "kernels/kernel_test.hpp"

#include <sycl/detail/spirv_shuffles.hpp>
#include <sycl/ext/oneapi/dot_product.hpp>
#include <sycl/ext/oneapi/experimental/cuda/builtins.hpp>

#include <bit>

namespace {

namespace oneapi = sycl::ext::oneapi::experimental;
using std::size_t;
using testing::Each;
using testing::ElementsAre;
using extensions = kernel_test;

struct fixed_at_eight {
  size_t* sizes;
  void operator()(sycl::nd_item<1> it) const { sizes[it.get_global_id(0)] = it.get_local_range(0); }
  static auto get(oneapi::properties_tag /*tag*/) { return oneapi::properties{oneapi::work_group_size<8>}; }
};

TEST_F(extensions, properties_of_a_launch_or_of_a_class_are_the_kernels_attributes) {
  auto* const sizes = shared<size_t>(16);
  q.parallel_for(sycl::nd_range<1>(16, 8), fixed_at_eight{sizes});
  EXPECT_THAT(results(sizes, 16), Each(8));
  EXPECT_REFUSED(q.parallel_for(sycl::nd_range<1>(16, 4), fixed_at_eight{sizes}), sycl::errc::nd_range, "8");
  EXPECT_REFUSED(q.parallel_for(sycl::nd_range<1>(16, 4), oneapi::properties{oneapi::work_group_size<2>},
                                [](sycl::nd_item<1>) {}),
                 sycl::errc::nd_range, "2");
  EXPECT_REFUSED(q.single_task(oneapi::properties{oneapi::device_has<sycl::aspect::accelerator>}, [] {}),
                 sycl::errc::kernel_not_supported, "accelerator");
}

class asked;

TEST_F(extensions, a_kernels_largest_sub_group_is_the_one_that_it_gets) {
  auto* const width = shared<size_t>();
  q.parallel_for<asked>(sycl::nd_range<1>(64, 64), [=](sycl::nd_item<1> it) {
    if (it.get_global_id(0) == 0) *width = it.get_sub_group().get_max_local_range()[0];
  });
  const auto code =
      sycl::get_kernel_bundle<asked, sycl::bundle_state::executable>(q.get_context()).get_kernel<asked>();
  EXPECT_THAT(results(width, 1),
              Each(code.get_info<sycl::info::kernel_device_specific::max_sub_group_size>(q.get_device())));
}

TEST_F(extensions, chunks_and_fragments_reduce_and_scan_on_their_own) {
  if (!q.get_device().has(sycl::aspect::ext_oneapi_fragment)) GTEST_SKIP() << "The device lacks them.";
  const auto seen = in_each_item(sycl::nd_range<1>(64, 64), [](sycl::nd_item<1> it) {
    const unsigned i = it.get_global_id(0);
    const auto four = oneapi::chunked_partition<4>(it.get_sub_group());
    const auto alike = oneapi::binary_partition(four, i % 4 != 1);
    const unsigned sum = sycl::reduce_over_group(four, i, sycl::plus<>());
    if (i % 4 == 1) return std::array{sum, sycl::reduce_over_group(alike, i, sycl::plus<>()), 0U};
    return std::array{sum, sycl::group_broadcast(alike, i, 1),
                      sycl::inclusive_scan_over_group(alike, 1U, sycl::plus<>())};
  });
  EXPECT_EQ(seen, tabulate(64, [](unsigned i) {
              const unsigned first = i / 4 * 4;
              return std::array{4 * first + 6, first + (i % 4 == 1 ? 1 : 2),
                                std::array{1U, 0U, 2U, 3U}[i % 4]};
            }));
}

TEST_F(extensions, some_lanes_may_shuffle_while_the_others_wait_at_a_barrier) {
  if (!q.get_device().has(sycl::aspect::ext_oneapi_fragment)) GTEST_SKIP() << "The device lacks fragments.";
  const auto seen = in_each_item(sycl::nd_range<1>(64, 64), [](sycl::nd_item<1> it) {
    size_t i = it.get_global_id(0);
    if (i % 4 < 2) i = __spirv_GroupNonUniformShuffleXor(__spv::Scope::Subgroup, i, 1);
    sycl::group_barrier(it.get_group());
    return i;
  });
  EXPECT_EQ(seen, tabulate(64, [](size_t i) { return i % 4 < 2 ? i ^ 1 : i; }));
}

TEST_F(extensions, a_kernel_takes_the_branch_of_its_devices_architecture) {
  using oneapi::architecture;
  const int taken = on_device([] {
    int branch = 0;
    oneapi::if_architecture_is<architecture::x86_64>([&] {
      branch = 1;
    }).else_if_architecture_is_ge<architecture::nvidia_gpu_sm_60>([&] {
        branch = 2;
      }).otherwise([&] { branch = 3; });
    return branch;
  });
  const architecture own = q.get_device().get_info<oneapi::info::device::architecture>();
  EXPECT_EQ(taken, own == architecture::x86_64 ? 1 : own == architecture::unknown ? 3 : 2);
  EXPECT_EQ(taken == 2, q.get_backend() == sycl::backend::ext_oneapi_cuda);
}

TEST_F(extensions, dot_products_take_each_bytes_sign_from_its_type) {
  auto* const bytes = shared<std::uint32_t>();
  *bytes = 0xff020304;
  EXPECT_THAT(on_device([=] {
                using sycl::ext::oneapi::dot_acc;
                const std::uint32_t plain = oneapi::cuda::ldg(bytes);
                const auto with_sign = std::bit_cast<std::int32_t>(plain);
                return std::array{dot_acc(with_sign, with_sign, 100), dot_acc(plain, with_sign, 0),
                                  dot_acc(plain, plain, 0)};
              }),
              ElementsAre(130, 29 - 255, 29 + 255 * 255));
}

TEST_F(extensions, bfloat16_maths_rounds_once_for_scalars_and_vectors) {
  using oneapi::bfloat16;
  auto* const two = shared<bfloat16>();
  *two = 2.0F;
  EXPECT_THAT(on_device([=] {
                const auto roots = oneapi::sqrt(sycl::vec<bfloat16, 2>(*two, *two * *two));
                return std::array<float, 3>{roots[0], roots[1], oneapi::fma(*two, *two, *two)};
              }),
              ElementsAre(1.4140625F, 2, 6));
}

TEST_F(extensions, a_group_transposes_by_loading_stripes_and_storing_blocks) {
  int* const values = shared<int>(6);
  std::iota(values, values + 6, 0);
  q.parallel_for(sycl::nd_range<1>(3, 3), [=](sycl::nd_item<1> it) {
    int own[2];
    oneapi::group_load(it.get_group(), values, sycl::span(own),
                       oneapi::properties{oneapi::data_placement_striped});
    oneapi::group_store(it.get_group(), sycl::int2(own[0], own[1]), values);
  });
  EXPECT_THAT(results(values, 6), ElementsAre(0, 3, 1, 4, 2, 5));
}

TEST_F(extensions, a_kernel_may_take_its_item_by_reference) {
  int* const values = shared<int>(4);
  q.parallel_for(4, [=](auto& i) { values[i] = i; });
  EXPECT_THAT(results(values, 4), ElementsAre(0, 1, 2, 3));
}

}  // namespace
