// A result depends on the binary, the device and the data: not on the variant that ran, or on the host's
// state. These tests run with SPOKE_SPECIALISE=eager too.
#include "kernels/kernel_test.hpp"

#include <bit>
#include <cfenv>
#include <cmath>

namespace {

using std::size_t;
using testing::Each;
using testing::ElementsAre;

using repeatable = kernel_test;

#ifdef __aarch64__
constexpr unsigned flush_to_zero = 1U << 24;
unsigned& control_of(std::fenv_t& mode) { return mode.__fpcr; }
#else
constexpr unsigned flush_to_zero = 1U << 15;
unsigned& control_of(std::fenv_t& mode) { return mode.__mxcsr; }
#endif

/// Enough work-items for any device to specialise.
constexpr int count = 8192;

TEST_F(repeatable, a_maths_function_gives_the_same_bits_for_an_argument_that_is_known_uniform_or_varying) {
  const auto mix = [](auto x) {
    using T = decltype(x);
    return std::array<T, 8>{sycl::pow(T(1.3) + x, x), sycl::exp(x / 7), sycl::log(x),  sycl::sin(x),
                            sycl::tanh(x / 9),        sycl::rsqrt(x),   sycl::cbrt(x), sycl::atan2(x, T(3))};
  };
  const auto compare = [&](auto zero) {
    using T = decltype(zero);
    auto* const found = shared<std::array<T, 8>>(size_t{2} * count);
    T* const data = shared<T>(count);
    for (int known = 3; known < 6; ++known) {
      std::fill_n(data, count, known);
      q.parallel_for(count, [=](sycl::id<1> i) {
         // As an index, the number is worth specialising for.
         found[i] = mix(T(known) + data[known] * 0);
         found[count + i] = mix(T(known));
       }).wait();
      const std::array<T, 8> uniform = found[0];
      EXPECT_THAT(results(found, size_t{2} * count), Each(uniform));
      q.parallel_for(count, [=](sycl::id<1> i) { found[i] = mix(data[i]); }).wait();
      EXPECT_THAT(results(found, count), Each(uniform));
    }
  };
  if (q.get_device().get_backend() != sycl::backend::ext_spoke_cpu &&
      q.get_device().get_backend() != sycl::backend::ext_oneapi_cuda)
    GTEST_SKIP() << "another driver's maths may differ from one kernel to the next";
  compare(0.0F);
  compare(0.0);
}

TEST_F(repeatable, operations_fuse_only_within_an_expression_and_where_no_pragma_forbids_it) {
  // The product is 1 - 2^-26, so rounding it loses something.
  float* const in = shared<float>(3);
  std::ranges::copy(std::array{1 + 0x1p-13F, 1 - 0x1p-13F, -1.0F}, in);
  const auto unfused = [=] {
#pragma clang fp contract(off)
    return in[0] * in[1] + in[2];
  };
  const auto two_statements = [=] {
    const float product = in[0] * in[1];
    return product + in[2];
  };
  const auto less_itself = [=] {
#pragma clang fp contract(fast)
    const float product = in[0] * in[1];
    const float copy = product;
    return product - copy;
  };
  EXPECT_EQ(on_device(unfused), 0);
  EXPECT_EQ(on_device(two_statements), 0);
  EXPECT_EQ(on_device(less_itself), 0);
  EXPECT_EQ(on_device([=] { return sycl::fma(in[0], in[1], in[2]); }), -0x1p-26F);
}

TEST_F(repeatable, code_that_heeds_the_floating_point_environment_runs_too) {
  float* const in = shared<float>(2);
  in[0] = 9, in[1] = 2;
  const auto strict = [=] {
#pragma STDC FENV_ACCESS ON
    return in[0] > in[1] ? static_cast<int>(__builtin_sqrtf(in[0]) * in[1] + 1) : 0;
  };
  EXPECT_EQ(on_device(strict), 7);
}

TEST_F(repeatable, the_hosts_rounding_flushing_and_traps_do_not_reach_a_kernel_and_come_back_after_it) {
  constexpr int many = 1 << 18;
  float* const x = shared<float>(many);
  const auto divide = [&](float start, float divisor) {
    std::fill_n(x, many, start);
    q.parallel_for(many, [=](sycl::id<1> i) { x[i] /= divisor; }).wait();
    return std::vector(reinterpret_cast<std::uint32_t*>(x), reinterpret_cast<std::uint32_t*>(x) + many);
  };
  divide(1, 1);
  std::fenv_t usual, unusual, after;
  std::fegetenv(&usual);
  std::feclearexcept(FE_ALL_EXCEPT);
  std::fesetround(FE_DOWNWARD);
  feenableexcept(FE_DIVBYZERO);
  std::fegetenv(&unusual);
  control_of(unusual) |= flush_to_zero;
  std::fesetenv(&unusual);
  const std::array found = {divide(1, 3), divide(0x1p-126F, 2), divide(1, 0)};
  std::feclearexcept(FE_INEXACT);
  const int raised = std::fetestexcept(FE_ALL_EXCEPT);
  std::fegetenv(&after);
  std::fesetenv(&usual);
  EXPECT_THAT(found, ElementsAre(Each(0x3eaaaaabU), Each(0x00400000U), Each(0x7f800000U)));
  EXPECT_EQ(control_of(after), control_of(unusual));
  EXPECT_EQ(raised, 0);
}

TEST_F(repeatable, a_pointer_may_lie_in_one_array_and_be_used_for_another) {
  int* const data = shared<int>(count);
  int* const other = shared<int>(count);
  auto* const offsets = shared<std::ptrdiff_t>(count);
  const int steps = 3 + *data;
  for (int* const shifted : {other + 5, other}) {
    const std::ptrdiff_t lower = data - shifted;
    std::fill_n(offsets, count, lower);
    std::fill_n(data, count, 1);
    q.parallel_for(count, [=](sycl::id<1> i) {
       for (int k = 0; k < steps; ++k) shifted[i[0] + lower] += data[i];
     }).wait();
    EXPECT_THAT(results(data, count), Each(8));
    q.parallel_for(count, [=](sycl::id<1> i) {
       for (int k = 0; k < steps; ++k) shifted[i[0] + offsets[i]] += data[i];
     }).wait();
    EXPECT_THAT(results(data, count), Each(64));
  }
}

TEST_F(repeatable, two_parts_of_an_array_may_begin_to_overlap_after_a_variant_was_made_for_them) {
  int* const data = shared<int>(size_t{2} * count);
  const int steps = 3 + *data;
  for (const int distance : {count, count, count, 0}) {
    std::fill_n(data, 2 * count, 1);
    q.parallel_for(count, [to = data, from = data + distance, steps](sycl::id<1> i) {
       for (int k = 0; k < steps; ++k) to[i] += from[i];
     }).wait();
    EXPECT_THAT(results(data, count), Each(distance == 0 ? 8 : 4));
  }
}

TEST_F(repeatable, an_offset_that_creeps_from_launch_to_launch_may_make_two_parts_overlap) {
  int* const data = shared<int>(200);
  const int steps = 3 + *data;
  for (int offset = 199; offset >= 0; --offset) {
    std::fill_n(data, 200, 1);
    q.parallel_for(1, [to = data, from = data, offset, steps](sycl::id<1> i) {
       for (int k = 0; k < steps; ++k) to[i] += (from + offset)[i];
     }).wait();
    ASSERT_EQ(*data, offset == 0 ? 8 : 4) << offset;
  }
}

TEST_F(repeatable, an_offset_alone_may_make_two_parts_overlap) {
  int* const data = shared<int>(size_t{2} * count);
  const int steps = 3 + *data;
  for (const std::ptrdiff_t back : {0, 0, 0, count}) {
    std::fill_n(data, 2 * count, 1);
    q.parallel_for(count, [to = data, from = data + count, back, steps](sycl::id<1> i) {
       for (int k = 0; k < steps; ++k) to[i] += (from - back)[i];
     }).wait();
    EXPECT_THAT(results(data, count), Each(back == 0 ? 4 : 8));
  }
}

}  // namespace
