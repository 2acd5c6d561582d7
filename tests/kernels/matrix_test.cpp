// joint_matrix. All values are small whole numbers, which every type holds exactly.
#include "kernels/imitated_cores.hpp"
#include "kernels/kernel_test.hpp"

#include <unistd.h>

namespace {

using namespace sycl::ext::oneapi::experimental::matrix;
namespace intel = sycl::ext::intel::experimental::matrix;
using precision::tf32;
using std::size_t;
using sycl::half;
using sycl::ext::oneapi::bfloat16;

template <typename T>
auto pointer(T* address) {
  return sycl::multi_ptr<T, sycl::access::address_space::generic_space, sycl::access::decorated::no>(address);
}

/// Where a matrix starts, and how far apart its rows or columns are.
struct placing {
  size_t start;
  size_t stride;
  bool is_local;

  size_t of(layout order, size_t row, size_t column, size_t bytes) const {
    if (order == layout::ext_intel_packed)
      return start + row / (4 / bytes) * stride + column * (4 / bytes) + row % (4 / bytes);
    return start + (order == layout::row_major ? row * stride + column : column * stride + row);
  }
};

constexpr size_t room = size_t{34} * 64;
constexpr placing placings[] = {{16, 64, false}, {16, 64, true}, {1, 64, true}, {0, 65, false}};

template <typename T>
int number(size_t row, size_t column, size_t salt) {
  const auto size = static_cast<int>((row * 131 + column * 17 + row * column + salt) % 7);
  // A byte's top bit tells a signed product from an unsigned one.
  return std::is_same_v<T, std::uint8_t> ? size * 40 : size - 3;
}

template <typename Group>
class matrices : public kernel_test {
protected:
  void SetUp() override {
    if (is_imitated && q.get_backend() != sycl::backend::ext_spoke_cpu)
      GTEST_SKIP() << "only the CPU imitates";
  }

  /// Runs one work-group of 32. `body` takes a sub-group and local memory, and only the first sub-group runs
  /// it.
  template <typename Body>
  void run(const Body& body) {
    q.submit([&](sycl::handler& h) {
       const sycl::local_accessor<sycl::double2> local(room, h);
       const auto kernel = [=](sycl::nd_item<1> it) {
         if (it.get_sub_group().get_group_linear_id() == 0) body(Group(it.get_sub_group()), &local[0]);
       };
       if constexpr (is_imitated) {
         h.parallel_for(sycl::nd_range<1>(32, 32),
                        [=](sycl::nd_item<1> it) [[sycl::reqd_sub_group_size(32)]] { kernel(it); });
       } else {
         h.parallel_for(sycl::nd_range<1>(32, 32), kernel);
       }
     }).wait_and_throw();
  }

  template <typename T>
  T* make(placing where, layout order, size_t rows, size_t columns, size_t salt) {
    T* const memory = shared<T>(room);
    for (size_t i = 0; i < rows * columns; ++i)
      memory[where.of(order, i / columns, i % columns, sizeof(T))] =
          number<T>(i / columns, i % columns, salt);
    return memory;
  }

  template <typename T>
  static const T* staged(const T* global, placing where, void* local) {
    if (!where.is_local) return global + where.start;
    for (size_t i = __spoke_sub_group_lane(); i < room; i += __spoke_sub_group_width())
      static_cast<T*>(local)[i] = global[i];
    spoke::sub_group_collectives::barrier();
    return static_cast<T*>(local) + where.start;
  }

  template <typename Ta, typename Tb, typename Tc, typename Td, size_t M, size_t N, size_t K, layout A,
            layout B>
  void expect_product() {
    using left = sycl::detail::matrix_element<Ta>;
    using right = sycl::detail::matrix_element<Tb>;
    for (const placing where : placings) {
      for (const layout order : {layout::row_major, layout::col_major}) {
        const left* const a = make<left>(where, A, M, K, 1);
        const right* const b = make<right>(where, B, K, N, 2);
        const Tc* const c = make<Tc>(where, order, M, N, 3);
        Td* const d = shared<Td>(room);
        run([=](Group group, sycl::double2* local) {
          joint_matrix<Group, Ta, use::a, M, K, A> one;
          joint_matrix<Group, Tb, use::b, K, N, B> other;
          joint_matrix<Group, Tc, use::accumulator, M, N> before;
          joint_matrix<Group, Td, use::accumulator, M, N> after;
          joint_matrix_load(group, one, pointer(staged(a, where, local)), where.stride);
          joint_matrix_load(group, other, pointer(staged(b, where, local + room / 2)), where.stride);
          joint_matrix_load(group, before, pointer(c + where.start), where.stride, order);
          joint_matrix_mad(group, before, one, other, before);
          joint_matrix_mad(group, after, one, other, before);
          joint_matrix_store(group, after, pointer(d + where.start), where.stride, order);
        });
        std::vector<double> expected(room);
        for (size_t i = 0; i < M * N; ++i) {
          double& sum = expected[where.of(order, i / N, i % N, 4)] = number<Tc>(i / N, i % N, 3);
          for (size_t k = 0; k < K; ++k) sum += 2 * number<left>(i / N, k, 1) * number<right>(k, i % N, 2);
        }
        ASSERT_TRUE(std::equal(d, d + room, expected.begin()))
            << M << 'x' << N << 'x' << K << " from " << where.start << " by " << where.stride
            << (where.is_local ? " in local memory" : "");
      }
    }
  }

  /// Copies a 16 by 16 matrix to one of another kind and back.
  template <typename From, use FromUse, typename To, use ToUse>
  void expect_copy() {
    constexpr auto layout_for = [](use role) {
      return role == use::accumulator ? layout::dynamic : layout::row_major;
    };
    auto* const seen = shared<int>(256);
    run([=](Group group, void*) {
      joint_matrix<Group, From, FromUse, 16, 16, layout_for(FromUse)> from;
      joint_matrix<Group, To, ToUse, 16, 16, layout_for(ToUse)> to;
      intel::joint_matrix_apply(group, from,
                                [](auto& x, size_t row, size_t column) { x = 16 * row + column; });
      joint_matrix_copy(group, from, to);
      intel::joint_matrix_apply(group, to, [=](auto& x, size_t row, size_t column) {
        seen[16 * row + column] = static_cast<int>(x);
      });
    });
    EXPECT_EQ(results(seen, 256), tabulate(256, [](size_t i) { return static_cast<int>(i); }));
  }

  static constexpr bool is_imitated = std::is_same_v<Group, imitated_warp>;
};

using groups = testing::Types<sycl::sub_group, imitated_warp>;
TYPED_TEST_SUITE(matrices, groups, );

constexpr layout by_rows = layout::row_major;
constexpr layout by_columns = layout::col_major;

TYPED_TEST(matrices, halves_multiply_in_any_layout_and_place) {
  if (!this->q.get_device().has(sycl::aspect::fp16)) GTEST_SKIP() << "the device has no half";
  this->template expect_product<half, half, float, float, 16, 16, 16, by_rows, by_columns>();
  this->template expect_product<half, half, half, half, 8, 32, 16, by_columns, by_rows>();
  this->template expect_product<half, half, half, float, 32, 8, 16, by_rows, by_rows>();
}

TYPED_TEST(matrices, bfloat16_and_tf32_multiply_into_floats) {
  this->template expect_product<bfloat16, bfloat16, float, float, 16, 16, 32, by_rows,
                                layout::ext_intel_packed>();
  this->template expect_product<tf32, tf32, float, float, 16, 16, 8, by_rows, by_columns>();
}

TYPED_TEST(matrices, bytes_multiply_with_and_without_signs) {
  this->template expect_product<int8_t, int8_t, int, int, 16, 16, 16, by_rows, by_columns>();
  this->template expect_product<uint8_t, int8_t, int, int, 8, 16, 32, by_rows, layout::ext_intel_packed>();
  this->template expect_product<int8_t, uint8_t, int, int, 32, 8, 16, by_columns, by_rows>();
  this->template expect_product<uint8_t, uint8_t, int, int, 1, 3, 5, by_rows, by_columns>();
}

TYPED_TEST(matrices, doubles_multiply) {
  if (!this->q.get_device().has(sycl::aspect::fp64)) GTEST_SKIP() << "the device has no double";
  this->template expect_product<double, double, double, double, 8, 8, 4, by_rows, by_columns>();
}

TYPED_TEST(matrices, a_shape_need_not_fill_its_tiles) {
  this->template expect_product<bfloat16, bfloat16, float, float, 19, 9, 21, by_columns, by_rows>();
}

TYPED_TEST(matrices, a_copy_may_change_the_use_and_the_type) {
  this->template expect_copy<float, use::accumulator, bfloat16, use::a>();
  this->template expect_copy<float, use::accumulator, tf32, use::b>();
  this->template expect_copy<uint8_t, use::a, int, use::accumulator>();
}

TYPED_TEST(matrices, a_function_is_applied_to_each_element_once) {
  auto* const total = this->template shared<int>();
  auto* const stored = this->template shared<bfloat16>(64);
  this->run([=](TypeParam group, void*) {
    joint_matrix<TypeParam, bfloat16, use::b, 6, 9, by_rows> one;
    joint_matrix<TypeParam, bfloat16, use::b, 6, 9, by_rows> other;
    joint_matrix_fill(group, one, 2);
    joint_matrix_fill(group, other, 3);
    joint_matrix_apply(group, one, other, [](const bfloat16& x, bfloat16& y) { y *= x; });
    joint_matrix_apply(group, other, [=](bfloat16& x) {
      sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>{* total} +=
          static_cast<int>(x);
    });
    intel::joint_matrix_store(group, other, pointer(stored), 9);
  });
  EXPECT_EQ(*total, 6 * 54);
  EXPECT_EQ(std::count(stored, stored + 54, 6), 54);
  EXPECT_EQ(stored[54], 0);
}

using matrix = kernel_test;

TEST_F(matrix, rounding_to_tf32_keeps_ten_bits_and_takes_a_tie_to_even) {
  const auto rounded = on_device([] {
    return std::array{round_to_tf32(0x1.002p0F), round_to_tf32(0x1.006p0F), round_to_tf32(-0x1.00201p0F),
                      round_to_tf32(sycl::bit_cast<float>(0x7fffffff))};
  });
  EXPECT_THAT(rounded, testing::ElementsAre(1, 0x1.008p0F, -0x1.004p0F, testing::IsNan()));
}

TEST_F(matrix, part_of_a_sub_group_cannot_hold_one) {
  if (q.get_device().get_info<sycl::info::device::sub_group_sizes>() == std::vector<size_t>{1})
    GTEST_SKIP() << "every sub-group is whole";
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto run = [&]() noexcept {
    dup2(STDERR_FILENO, STDOUT_FILENO);
    q.parallel_for(sycl::nd_range<1>(3, 3), [](sycl::nd_item<1>) {
       const joint_matrix<sycl::sub_group, float, use::accumulator, 8, 8> unused;
     }).wait();
  };
  EXPECT_DEATH(run(), "needs whole sub-groups");
}

TEST_F(matrix, the_default_shapes_are_among_those_that_a_device_lists) {
  namespace experimental = sycl::ext::oneapi::experimental;
  const auto listed = q.get_device().get_info<experimental::info::device::matrix_combinations>();
  const auto lists = [&](auto shape, matrix_type factor) {
    return std::ranges::any_of(listed, [&](const combination& one) {
      return one.atype == factor && one.msize == shape.M && one.nsize == shape.N && one.ksize == shape.K;
    });
  };
  constexpr auto gpu = experimental::architecture::nvidia_gpu_sm_80;
  EXPECT_TRUE(lists(matrix_params<gpu, int8_t, int8_t, int>(), matrix_type::sint8));
  EXPECT_TRUE(lists(matrix_params<gpu, tf32, tf32, float>(), matrix_type::tf32));
  EXPECT_EQ(lists(matrix_params<gpu, double, double, double>(), matrix_type::fp64),
            q.get_device().has(sycl::aspect::fp64));
}

}  // namespace
