// Each kernel here has a pattern that the CPU target treats specially. A test checks its results on the
// device, and what the report says of it for AVX-512 and for AVX2.
#include "support/device_test.hpp"
#include "support/workspace.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <random>

namespace {

using sycl::id;
using sycl::item;
using sycl::nd_item;
using sycl::nd_range;
using sycl::range;
using testing::AllOf;
using testing::Each;
using testing::HasSubstr;
using testing::Not;

/// Neither a whole number of vectors nor of chunks.
constexpr int count = 1003;

template <typename T, sycl::memory_order Order = sycl::memory_order::relaxed>
using atomic = sycl::atomic_ref<T, Order, sycl::memory_scope::device>;

template <typename T = int, typename Function>
std::vector<T> tabulate(int size, Function value) {
  std::vector<T> values(size);
  for (int i = 0; i < size; ++i) values[i] = static_cast<T>(value(i));
  return values;
}

int noise(int i) { return static_cast<int>(static_cast<unsigned>(i) * 2654435761U % 97); }

spoke::test::outcome compile(const spoke::test::workspace& folder, const std::string& kernel,
                             const std::string& flags) {
  return folder.run(
      "SPOKE_CODEGEN_VERIFY=1 \"$TESTS/../lib/spoke/spoke-codegen\" \"$TESTS/cpu_target_test\" "
      "--target=cpu --small-range --kernel=" +
      kernel + " " + flags);
}

/// The kernel's reports for AVX-512 and for AVX2.
std::vector<std::string> reports(const std::string& kernel, const std::string& flags = "") {
  const spoke::test::workspace folder;
  std::vector<std::string> found;
  for (const char* processor : {"x86-64-v4", "x86-64-v3"}) {
    const spoke::test::outcome compiled = compile(folder, kernel, flags + " --processor=" + processor);
    EXPECT_TRUE(compiled.succeeded) << compiled.output;
    found.push_back(compiled.output);
  }
  return found;
}

/// The instructions of the kernel's shared object.
std::string machine_code(const std::string& kernel, const std::string& flags) {
  const spoke::test::workspace folder;
  EXPECT_TRUE(compile(folder, kernel, flags + " -o kernel").succeeded);
  return folder.run(SPOKE_OBJDUMP " -d kernel1.so").output;
}

template <typename... Words>
auto all_vectorised(Words... words) {
  return Each(AllOf(HasSubstr("work-items wide"), HasSubstr(words)...));
}

template <typename... Words>
auto all_stay_scalar(const std::string& reason, Words... words) {
  return Each(
      AllOf(Not(HasSubstr("work-items wide")), HasSubstr("not vectorised: " + reason), HasSubstr(words)...));
}

auto never_gather() { return Each(AllOf(Not(HasSubstr("gather")), Not(HasSubstr("scatter")))); }

class cpu_target : public device_test {
protected:
  template <typename T = int, typename Function>
  T* filled(int size, Function value) {
    T* values = shared<T>(size);
    std::ranges::copy(tabulate<T>(size, value), values);
    return values;
  }
};

TEST_F(cpu_target, a_streaming_kernel_fills_the_widest_registers) {
  const float* in = filled<float>(count, noise);
  float* out = shared<float>(count + 1);
  q.parallel_for<class scale_kernel>(count, [=](id<1> i) { out[i] = 2 * in[i]; });
  EXPECT_EQ(results(out, count + 1),
            tabulate<float>(count + 1, [](int i) { return i < count ? 2 * noise(i) : 0; }));
  EXPECT_THAT(reports("scale_kernel", "--global-size=1003,1,1"),
              testing::ElementsAre(HasSubstr("16 work-items wide"), HasSubstr("8 work-items wide")));
  EXPECT_THAT(machine_code("scale_kernel", "--processor=x86-64-v4"),
              AllOf(HasSubstr("%zmm"), HasSubstr("vmovnt")));
  EXPECT_THAT(machine_code("scale_kernel", "--processor=x86-64-v3"),
              AllOf(HasSubstr("%ymm"), Not(HasSubstr("%zmm"))));
}

TEST_F(cpu_target, stores_that_bypass_the_caches_reach_an_array_of_any_alignment) {
  constexpr int large = 40 << 20;
  int* out = shared<int>(large + 1);
  for (const int offset : {0, 1}) {
    q.parallel_for(large, [to = out + offset](id<1> i) { to[i] = static_cast<int>(i[0]); }).wait();
    int expected = 0;
    EXPECT_TRUE(
        std::all_of(out + offset, out + offset + large, [&](int value) { return value == expected++; }));
  }
}

TEST_F(cpu_target, a_large_output_bypasses_the_caches_unless_another_thread_may_be_told_of_it) {
  int* out = shared<int>(count);
  int* flags = shared<int>(count);
  q.parallel_for<class plain_output_kernel>(count, [=](id<1> i) { out[i] = 1; }).wait();
  EXPECT_THAT(results(out, count), Each(1));
  q.parallel_for<class announced_output_kernel>(count, [=](id<1> i) {
    out[i] = 2;
    sycl::atomic_fence(sycl::memory_order::release, sycl::memory_scope::device);
    atomic<int>(flags[i]).store(1);
  });
  EXPECT_THAT(results(out, count), Each(2));
  for (const std::string processor : {"--processor=x86-64-v3", "--processor=x86-64-v4"}) {
    EXPECT_THAT(machine_code("plain_output_kernel", processor),
                AllOf(HasSubstr("movnt"), HasSubstr("sfence")));
    EXPECT_THAT(machine_code("announced_output_kernel", processor), Not(HasSubstr("movnt")));
  }
}

TEST_F(cpu_target, a_tiles_rows_are_whole_vectors_that_bypass_the_caches_unless_they_were_read) {
  constexpr std::size_t side = 3072;
  const int* in = filled(side * side, noise);
  int* out = shared<int>(side * side);
  const auto flip_tiles = [&]<typename Name>(auto source) {
    q.submit([&](sycl::handler& group) {
      const sycl::local_accessor<int> tile(256, group);
      group.parallel_for<Name>(nd_range<2>({side, side}, {16, 16}), [=](nd_item<2> at) {
        tile[at.get_local_linear_id()] = source(out)[at.get_global_linear_id()];
        sycl::group_barrier(at.get_group());
        out[at.get_global_linear_id()] = tile[at.get_local_linear_id() ^ 240];
      });
    });
    q.wait();
  };
  flip_tiles.operator()<class copied_tiles_kernel>([in](int*) { return in; });
  EXPECT_EQ(out[15 * side + 1], in[1]);
  flip_tiles.operator()<class own_tiles_kernel>([](int* same) { return same; });
  EXPECT_TRUE(std::equal(in, in + side * side, out));

  const std::string flags = "--local-size=16,16,1 --processor=x86-64-v3";
  EXPECT_THAT(reports("copied_tiles_kernel", "--local-size=16,16,1"),
              Each(HasSubstr("1 of 2: vectorised 16 ")));
  EXPECT_THAT(machine_code("copied_tiles_kernel", flags), HasSubstr("movnt"));
  EXPECT_THAT(machine_code("own_tiles_kernel", flags), Not(HasSubstr("movnt")));
}

TEST_F(cpu_target, three_neighbours_are_read_without_a_mask) {
  const int* in = filled(count, noise);
  int* out = shared<int>(count);
  const auto sum = [=](int i) {
    const int* three = in + in[i];
    return three[0] * three[1] + three[2];
  };
  q.parallel_for<class three_kernel>(nd_range<1>(960, 64), [=](nd_item<1> at) {
    out[at.get_global_id(0)] = sum(static_cast<int>(at.get_global_id(0)));
  });
  EXPECT_EQ(results(out, 960), tabulate(960, sum));
  EXPECT_THAT(reports("three_kernel"), all_vectorised("3 transposed loads"));
  EXPECT_THAT(machine_code("three_kernel", "--local-size=64,1,1 --processor=x86-64-v3"),
              Not(HasSubstr("maskmov")));
}

TEST_F(cpu_target, specialised_code_has_a_version_for_tiny_rows_of_unknown_length) {
  const int* in = filled(count, noise);
  int* out = shared<int>(count);
  q.parallel_for<class channels_kernel>(count, [=](id<1> i) {
    const int channels = in[0] + 3;
    out[i] = in[static_cast<int>(i[0]) / channels];
  });
  EXPECT_EQ(results(out, count), tabulate(count, [](int i) { return noise(i / 3); }));
  EXPECT_THAT(reports("channels_kernel", "--distinct"), all_vectorised("tiny rows"));
  EXPECT_THAT(reports("channels_kernel"), Each(Not(HasSubstr("tiny rows"))));
}

TEST_F(cpu_target, clamped_and_periodic_neighbours_are_contiguous_behind_guards) {
  const int* in = filled(count, noise);
  int* out = shared<int>(count);
  for (const int width : {1, 17, 59}) {
    const auto stencil = [=](int i) {
      const int row = i / width * width;
      const int x = i % width;
      return in[row + std::max(x - 1, 0)] + 3 * in[row + (x + 1) % width];
    };
    q.parallel_for<class neighbours_kernel>(count,
                                            [=](id<1> i) { out[i] = stencil(static_cast<int>(i[0])); });
    EXPECT_EQ(results(out, count), tabulate(count, stencil));
  }
  EXPECT_THAT(reports("neighbours_kernel"),
              AllOf(all_vectorised("2 contiguous loads", "guards"), never_gather()));
}

TEST_F(cpu_target, an_index_that_is_mirrored_at_zero_is_contiguous_behind_a_guard) {
  const int* in = filled(count, noise);
  int* out = shared<int>(count);
  const auto mirrored = [in, reach = in[0] + 21](int i) { return in[std::abs(i - reach)]; };
  q.parallel_for<class mirror_kernel>(count, [=](id<1> i) { out[i] = mirrored(static_cast<int>(i[0])); });
  EXPECT_EQ(results(out, count), tabulate(count, mirrored));
  EXPECT_THAT(reports("mirror_kernel"), AllOf(all_vectorised("1 contiguous load"), never_gather()));
}

TEST_F(cpu_target, vectors_stop_at_the_ends_of_rows_that_an_index_is_divided_into) {
  const int* in = filled(4 * count, noise) + 2 * count;
  int* out = shared<int>(count);
  for (const int width : {1, 5, 30, -7}) {
    const auto padded = [=](int i) {
      const int t = i - 40;
      return in[t / width * (width + 1) + t % width];
    };
    q.parallel_for(count, [=](id<1> i) { out[i] += padded(static_cast<int>(i[0])); });
    EXPECT_EQ(results(out, count), tabulate(count, padded)) << width;
    std::fill_n(out, count, 0);
  }
}

TEST_F(cpu_target, a_guard_that_fails_after_a_divergent_loop_does_not_repeat_its_stores) {
  const int* in = filled(count, noise);
  int* out = shared<int>(2 * count);
  const unsigned width = 90 + in[0];
  q.parallel_for(count, [=](id<1> i) {
    int left = in[i];
    do {
      out[i] += in[left];
    } while ((left -= 7 + in[left] % 2) > 0);
    out[count + i] = in[static_cast<unsigned>(i[0]) % width];
  });
  EXPECT_EQ(results(out, 2 * count), tabulate(2 * count, [&](int i) {
              if (i >= count) return noise((i - count) % width);
              int sum = 0;
              int left = noise(i);
              do {
                sum += noise(left);
              } while ((left -= 7 + noise(left) % 2) > 0);
              return sum;
            }));
}

TEST_F(cpu_target, an_index_that_wraps_between_lanes_still_finds_its_element) {
  const int* table = filled(256, noise);
  int* out = shared<int>(count);
  q.parallel_for(count, [=](id<1> i) { out[i] = table[static_cast<std::uint8_t>(i[0] + 250)]; });
  EXPECT_EQ(results(out, count), tabulate(count, [](int i) { return noise((i + 250) % 256); }));
}

template <typename T>
class butterfly_kernel;

TEST_F(cpu_target, partners_that_differ_by_flipped_bits_are_permuted_and_not_gathered) {
  const auto check = [&](auto zero) {
    using T = decltype(zero);
    constexpr int side = 256;
    const T* in = filled<T>(2 * side, noise) + side;
    T* out = shared<T>(2 * side) + side;
    // Starts that are not aligned, a ragged end, negative indices, and lanes that take no part.
    for (const int start : {0, 3, -64}) {
      for (const int flipped : {0, 1, 6, 16, 21, -2}) {
        std::fill_n(out - side, 2 * side, 0);
        std::vector<T> expected(2 * side);
        const auto step = [=](int i, T* to) {
          if (in[i ^ flipped] > in[i]) to[i ^ flipped] = in[i ^ 5] + i;
        };
        for (int i = start; i < start + 150; ++i) step(i, expected.data() + side);
        q.parallel_for<butterfly_kernel<T>>(150, [=](id<1> i) { step(start + static_cast<int>(i[0]), out); });
        EXPECT_EQ(results(out - side, 2 * side), expected) << start << ' ' << flipped;
      }
    }
  };
  check(0);
  check(0.0);
  EXPECT_THAT(reports("'butterfly_kernel<int>'"), AllOf(all_vectorised("permuted load"), never_gather()));
}

TEST_F(cpu_target, lanes_run_along_the_axis_on_which_memory_is_contiguous) {
  constexpr int rows = 59;
  const int* in = filled(count, noise);
  int* out = shared<int>(count);
  q.parallel_for<class column_major_kernel>(range(rows, count / rows), [=](item<2> at) {
    const std::size_t i = at[1] * at.get_range(0) + at[0];
    out[i] = in[i] + 1;
  });
  EXPECT_EQ(results(out, count), tabulate(count, [](int i) { return noise(i) + 1; }));
  EXPECT_THAT(reports("column_major_kernel"), AllOf(all_vectorised("along axis 1"), never_gather()));
}

TEST_F(cpu_target, a_matrix_product_is_interleaved_and_walked_in_tiles) {
  const int n = 131;
  const int* a = filled(n * n, noise);
  int* out = shared<int>(n * n);
  const auto product = [a, n = std::max(a[0], n)](int y, int x) {
    int sum = 0;
    for (int k = 0; k < n; ++k) sum += a[y * n + k] * a[k * n + x];
    return sum;
  };
  q.parallel_for<class product_kernel>(range(n, n), [=](item<2> at) {
    out[at.get_linear_id()] = product(static_cast<int>(at[0]), static_cast<int>(at[1]));
  });
  EXPECT_EQ(results(out, n * n), tabulate(n * n, [&](int i) { return product(i / n, i % n); }));
  EXPECT_THAT(reports("product_kernel"), AllOf(all_vectorised("in tiles"), never_gather()));
  EXPECT_THAT(reports("product_kernel").back(), Not(HasSubstr(" 8 work-items wide")));
}

TEST_F(cpu_target, rows_that_share_loads_keep_in_step_until_a_bound_parts_them) {
  const int n = 131;
  const int* a = filled(n * n, noise);
  int* out = shared<int>(144 * n);
  const auto product = [a, n = std::max(a[0], n)](int y, int x) {
    int sum = 0;
    if (y >= n || x >= n) return sum;
    for (int k = 0; k < n; ++k) sum += a[y * n + k] * a[k * n + x];
    return sum;
  };
  q.parallel_for<class bounded_rows_kernel>(nd_range<2>({144, 144}, {16, 16}), [=](nd_item<2> at) {
    const auto y = static_cast<int>(at.get_global_id(0));
    const auto x = static_cast<int>(at.get_global_id(1));
    if (y < n && x < n) out[y * n + x] += product(y, x);
  });
  EXPECT_EQ(results(out, 144 * n), tabulate(144 * n, [&](int i) { return product(i / n, i % n); }));
  EXPECT_THAT(reports("bounded_rows_kernel"), all_vectorised("rows at once"));

  // Rows that had stored something could not start again.
  q.parallel_for<class storing_rows_kernel>(range(144, n), [=](item<2> at) {
    ++out[at.get_linear_id()];
    out[at.get_linear_id()] -= product(static_cast<int>(at[0]), static_cast<int>(at[1]));
  });
  EXPECT_THAT(results(out, 144 * n), Each(1));
}

TEST_F(cpu_target, the_rows_of_a_work_group_keep_in_step_over_a_tile) {
  constexpr int height = 12;
  constexpr int width = 16;
  const int* in = filled(height * width, noise);
  int* out = shared<int>(height * width);
  const auto weighted = [=](int i) {
    int sum = in[i];
    for (int k = 0; k < height; ++k) sum += in[k * width + i % width] * in[i / width * width + k];
    return sum;
  };
  q.submit([&](sycl::handler& h) {
    const sycl::local_accessor<int> tile(height * width, h);
    h.parallel_for<class tile_rows_kernel>(nd_range<2>({height, width}, {height, width}),
                                           [=](nd_item<2> at) [[sycl::reqd_work_group_size(height, width)]] {
                                             const auto i = static_cast<int>(at.get_local_linear_id());
                                             const int kept = tile[i] = in[i];
                                             sycl::group_barrier(at.get_group());
                                             int sum = kept;
                                             for (int k = 0; k < height; ++k)
                                               sum += tile[k * width + at.get_local_id(1)] *
                                                      tile[at.get_local_id(0) * width + k];
                                             out[i] = sum;
                                           });
  });
  EXPECT_EQ(results(out, height * width), tabulate(height * width, weighted));
  EXPECT_THAT(reports("tile_rows_kernel"), all_vectorised("rows at once"));
}

TEST_F(cpu_target, small_structures_are_shuffled_and_not_gathered) {
  const auto* in = filled<std::uint8_t>(3 * count, noise);
  auto* out = shared<std::uint8_t>(3 * count);
  q.parallel_for<class colours_kernel>(count, [=](id<1> i) {
    const std::uint8_t red = in[3 * i];
    const std::uint8_t green = in[3 * i + 1];
    const std::uint8_t blue = in[3 * i + 2];
    out[3 * i] = (red + green) / 2;
    out[3 * i + 1] = green ^ blue;
    out[3 * i + 2] = std::max(red, blue);
  });
  EXPECT_EQ(results(out, 3 * count), tabulate<std::uint8_t>(3 * count, [](int i) {
              const auto channel = [i](int which) { return noise(i / 3 * 3 + which); };
              return std::array{(channel(0) + channel(1)) / 2, channel(1) ^ channel(2),
                                std::max(channel(0), channel(2))}[i % 3];
            }));
  EXPECT_THAT(reports("colours_kernel"), all_vectorised("3 interleaved loads", "3 interleaved stores"));
}

template <typename T>
class members_kernel;

template <typename T>
class cpu_target_members : public cpu_target {};
using member_types = testing::Types<float, double>;
TYPED_TEST_SUITE(cpu_target_members, member_types);

TYPED_TEST(cpu_target_members, members_of_scattered_structures_move_together_and_spare_the_rest) {
  using real = TypeParam;
  struct particle {
    real x, y, z, kept, u, v, w;
  };
  real* values = this->template filled<real>(7 * count, noise);
  std::vector<real> expected(values, values + 7 * count);
  const auto push = [](real* all, int i) {
    if (i % 5 == 0) return;
    particle& p = reinterpret_cast<particle*>(all)[i * 7 % count];
    const particle old = p;
    real length = 0;
    for (int step = 0; step < i % 2 + 20; ++step)
      length = sycl::floor(sycl::sqrt(length + old.x * old.y + old.z));
    p.u = old.y + length;
    p.v = old.z + length;
    p.w = old.x + length;
  };
  for (int i = 0; i < count; ++i) push(expected.data(), i);
  this->q.template parallel_for<members_kernel<real>>(count,
                                                      [=](id<1> i) { push(values, static_cast<int>(i[0])); });
  EXPECT_EQ(this->results(values, 7 * count), expected);
  EXPECT_THAT(reports("members_kernel"), all_vectorised("3 transposed loads", "3 transposed stores"));
}

TEST_F(cpu_target, a_loop_along_each_work_item_s_own_row_loads_several_elements_at_a_time) {
  const float* in = filled<float>(11 * count, noise);
  float* out = shared<float>(count);
  for (const int length : {0, 3, 8, 11}) {
    const auto row_sum = [=](int row) {
      float sum = 0;
      for (int k = 0; k < length; ++k) sum += in[row * length + k];
      return sum;
    };
    q.parallel_for<class dense_rows_kernel>(count,
                                            [=](id<1> i) { out[i] = row_sum(static_cast<int>(i[0])); });
    EXPECT_EQ(results(out, count), tabulate<float>(count, row_sum));
  }
  EXPECT_THAT(reports("dense_rows_kernel"), all_vectorised("4 transposed loads"));
}

TEST_F(cpu_target, sparse_rows_stay_scalar_and_the_report_says_why) {
  const int* starts = filled(count + 1, [](int i) { return 3 * i + i % 3; });
  const int* columns = filled(4 * count, noise);
  const float* values = filled<float>(4 * count, noise);
  float* out = shared<float>(count);
  const auto row_sum = [=](std::size_t row) {
    float sum = 0;
    for (int k = starts[row]; k < starts[row + 1]; ++k) sum += values[k] * values[columns[k]];
    return sum;
  };
  q.parallel_for<class sparse_rows_kernel>(count, [=](id<1> i) { out[i] = row_sum(i); });
  EXPECT_EQ(results(out, count), tabulate<float>(count, row_sum));
  EXPECT_THAT(reports("sparse_rows_kernel"), all_stay_scalar("scalar code should be faster", "3 gathers"));
}

TEST_F(cpu_target, a_private_array_with_a_uniform_index_is_contiguous) {
  int* out = shared<int>(count);
  const auto triangle = [size = out[0] + 40](int i) {
    int row[64] = {i};
    for (int step = 1; step < size; ++step) {
      for (int k = step; k > 0; --k) row[k] = (row[k] + row[k - 1]) & 0xffff;
    }
    return row[size / 2];
  };
  q.parallel_for<class private_array_kernel>(count,
                                             [=](id<1> i) { out[i] = triangle(static_cast<int>(i[0])); });
  EXPECT_EQ(results(out, count), tabulate(count, triangle));
  EXPECT_THAT(reports("private_array_kernel"), AllOf(all_vectorised("contiguous load"), never_gather()));
}

TEST_F(cpu_target, integer_division_is_exact_at_the_ends_of_its_range) {
  constexpr std::array<std::int64_t, 8> edges = {
      INT64_MAX, INT64_MIN + 1, INT32_MAX, INT32_MIN + 1, INT32_MAX - 1, -1, 3, 46341};
  const auto* operands = filled<std::int64_t>(8, [&](int i) { return edges[i]; });
  auto* out = shared<std::int64_t>(64);
  const auto mix = [=](int i) {
    const std::int64_t a = operands[i / 8];
    const std::int64_t b = operands[i % 8];
    return a / b ^ static_cast<int>(a) % static_cast<int>(b) ^
           static_cast<unsigned>(a) / static_cast<unsigned>(b);
  };
  q.parallel_for(64, [=](id<1> i) { out[i] = mix(static_cast<int>(i[0])); });
  EXPECT_EQ(results(out, 64), tabulate<std::int64_t>(64, mix));
}

TEST_F(cpu_target, maths_functions_take_whole_vectors) {
  float* out = shared<float>(count);
  const auto curve = [](int i) {
    const float x = static_cast<float>(i + 1) / 256;
    return sycl::exp(-x) + sycl::erf(x) + sycl::pow(x, 2.75F) + static_cast<float>(sycl::log(double{x} + 1));
  };
  q.parallel_for<class maths_kernel>(count, [=](id<1> i) { out[i] = curve(static_cast<int>(i[0])); });
  EXPECT_THAT(results(out, count),
              testing::Pointwise(testing::FloatNear(3e-5F), tabulate<float>(count, curve)));
  EXPECT_THAT(reports("maths_kernel"), all_vectorised("4 vector maths calls"));
}

template <typename T>
class cpu_target_maths : public cpu_target {
protected:
  /// Tries every pair of special values, then arguments from `low` to `high`, mixed with any bits at all.
  template <typename Function>
  void expect_within(double units, T low, T high, Function function) {
    using limits = std::numeric_limits<T>;
    const std::array<T, 12> special = {0,
                                       -T{0},
                                       1,
                                       -1,
                                       2,
                                       10,
                                       T{0.5},
                                       limits::infinity(),
                                       -limits::infinity(),
                                       limits::quiet_NaN(),
                                       limits::denorm_min(),
                                       limits::max()};
    constexpr int size = 20'000;
    std::mt19937_64 random(1);
    T* x = filled<T>(size, [&](int i) {
      T value = std::uniform_real_distribution<T>(low, high)(random);
      const std::uint64_t bits = random();
      if (i % 8 == 0) std::memcpy(&value, &bits, sizeof value);
      return i < 144 ? special[i % 12] : value;
    });
    T* y = filled<T>(size, [&](int i) {
      return i < 144 ? special[i / 12] : std::uniform_real_distribution<T>(-150, 150)(random);
    });
    T* out = shared<T>(size);
    q.parallel_for(size, [=](id<1> i) { out[i] = function(x[i], y[i]); }).wait();

    for (int i = 0; i < size; ++i) {
      const long double exact = function(static_cast<long double>(x[i]), static_cast<long double>(y[i]));
      const T rounded = static_cast<T>(exact);
      if (std::isnan(rounded) ? std::isnan(out[i])
                              : out[i] == rounded && std::signbit(out[i]) == std::signbit(rounded))
        continue;
      const T unit = std::abs(rounded) - std::nextafter(std::abs(rounded), T{0});
      ASSERT_LE(std::abs(out[i] - exact), units * std::max(unit, limits::denorm_min()))
          << x[i] << ", " << y[i];
    }
  }
};
TYPED_TEST_SUITE(cpu_target_maths, member_types);

TYPED_TEST(cpu_target_maths, polynomials_and_the_library_together_cover_every_argument) {
  this->expect_within(2, -110, 100, [](auto x, auto) { return std::exp(x); });
  this->expect_within(2, -760, 720, [](auto x, auto) { return std::exp(x); });
  this->expect_within(2, 0.2, 5, [](auto x, auto) { return std::log(x); });
  this->expect_within(3, -1e4, 1e4, [](auto x, auto) { return std::sin(x); });
  this->expect_within(3, -7, 7, [](auto x, auto) { return std::cos(x); });
  this->expect_within(5, 0.6, 1.6, [](auto x, auto y) { return std::pow(x, y); });
  this->expect_within(8, -5, 5, [](auto x, auto) { return std::erf(x); });
}

TYPED_TEST(cpu_target_maths, whole_powers_are_exact_and_cosines_never_exceed_one) {
  using real = TypeParam;
  real* powers = this->template shared<real>(count);
  real* cosines = this->template shared<real>(count);
  this->q.parallel_for(count, [=](id<1> i) {
    powers[i] = std::pow(static_cast<real>(i[0] % 11), static_cast<real>(i[0] % 7));
    cosines[i] = std::cos(static_cast<real>(i[0]) * std::sqrt(std::numeric_limits<real>::epsilon()) / 256);
  });
  EXPECT_EQ(this->results(powers, count),
            tabulate<real>(count, [](int i) { return std::pow(i % 11, i % 7); }));
  EXPECT_THAT(this->results(cosines, count), Each(testing::Le(1)));
  EXPECT_EQ(cosines[0], 1);
}

TEST_F(cpu_target, a_reciprocal_root_is_right_for_zero_infinity_and_the_smallest_numbers) {
  using limits = std::numeric_limits<float>;
  const std::array inputs = {0.0F, -0.0F, limits::infinity(), limits::denorm_min(), limits::max(),
                             4.0F, 3.0F};
  float* values = filled<float>(count, [&](int i) { return inputs[i % inputs.size()]; });
  const auto expected = tabulate<float>(count, [&](int i) { return 1 / std::sqrt(double{values[i]}); });
  q.parallel_for(count, [=](id<1> i) { values[i] = sycl::rsqrt(values[i]); });
  EXPECT_THAT(results(values, count), testing::Pointwise(testing::FloatEq(), expected));
}

TEST_F(cpu_target, indices_keep_their_pattern_across_barriers) {
  constexpr int group = 64;
  const int rounds = 5;
  const int* in = filled(group * rounds, noise);
  int* out = shared<int>(group);
  q.submit([&](sycl::handler& h) {
    const sycl::local_accessor<int> tile(group, h);
    h.parallel_for<class rounds_kernel>(nd_range<1>(group, group),
                                        [=, rounds = in[0] + rounds](nd_item<1> item) {
                                          const std::size_t self = item.get_local_id(0);
                                          const int* next = in + self;
                                          int sum = 0;
                                          for (int round = 0; round < rounds; ++round, next += group) {
                                            tile[self] = *next;
                                            sycl::group_barrier(item.get_group());
                                            sum += tile[group - 1 - self];
                                            sycl::group_barrier(item.get_group());
                                          }
                                          out[self] = sum;
                                        });
  });
  EXPECT_EQ(results(out, group), tabulate(group, [&](int i) {
              int sum = 0;
              for (int round = 1; round <= rounds; ++round) sum += in[round * group - 1 - i];
              return sum;
            }));
  EXPECT_THAT(reports("rounds_kernel", "--local-size=64"),
              AllOf(all_vectorised("region 3 of 3"), never_gather()));
}

TEST_F(cpu_target, a_group_goes_through_a_strided_loop_together_whatever_its_length) {
  constexpr int group = 96;
  const int* in = filled(count, noise);
  int* out = shared<int>(group);
  for (const int length : {0, 5, group, count}) {
    const auto own_part = [=](int self) {
      int sum = 1;
      int last = -1;
      for (int k = self; k < length; k += group) {
        sum = sum * 3 % 1000 + in[k];
        last = k;
      }
      return sum + 1000 * last;
    };
    q.parallel_for<class strided_loop_kernel>(nd_range<1>(group, group), [=](nd_item<1> item) {
      const int self = static_cast<int>(item.get_local_id(0));
      const int own = own_part(self);
      out[self] = own + sycl::group_broadcast(item.get_group(), own, 3);
    });
    EXPECT_EQ(results(out, group), tabulate(group, [&](int i) { return own_part(i) + own_part(3); }));
  }
  EXPECT_THAT(reports("strided_loop_kernel", "--local-size=96"),
              AllOf(all_vectorised("strided loops together"), never_gather()));
}

TEST_F(cpu_target, work_items_that_return_early_are_left_out_of_later_barriers) {
  constexpr int group = 48;
  int* out = shared<int>(2 * group);
  q.submit([&](sycl::handler& h) {
    const sycl::local_accessor<int> tile(group, h);
    h.parallel_for(nd_range<1>(2 * group, group), [=, present = out[0] + 70](nd_item<1> item) {
      const int i = static_cast<int>(item.get_global_id(0));
      if (i >= present) return;
      tile[i % group] = i + 1;
      sycl::group_barrier(item.get_group());
      out[i] = tile[0];
    });
  });
  EXPECT_EQ(results(out, 2 * group),
            tabulate(2 * group, [](int i) { return i < 70 ? i / group * group + 1 : 0; }));
}

TEST_F(cpu_target, local_atomics_take_no_lock) {
  int* out = shared<int>(4);
  q.submit([&](sycl::handler& h) {
    const sycl::local_accessor<int> bins(4, h);
    h.parallel_for<class local_atomics_kernel>(nd_range<1>(64, 64), [=](nd_item<1> item) {
      const std::size_t self = item.get_local_id(0);
      if (self < 4) bins[self] = 0;
      sycl::group_barrier(item.get_group());
      atomic<int>(bins[self * self % 4]).fetch_add(1);
      sycl::group_barrier(item.get_group());
      if (self < 4) out[self] = bins[self];
    });
  });
  EXPECT_THAT(results(out, 4), testing::ElementsAre(32, 32, 0, 0));
  EXPECT_THAT(machine_code("local_atomics_kernel", "--local-size=64"),
              AllOf(HasSubstr("ret"), Not(HasSubstr("lock"))));
}

TEST_F(cpu_target, lanes_that_share_a_counter_update_it_once_and_get_different_tickets) {
  int* counter = shared<int>();
  int* out = shared<int>(count);
  q.parallel_for<class tickets_kernel>(3 * count, [=](id<1> i) {
    if (i[0] % 3 == 1) out[i[0] / 3] = atomic<int>(*counter).fetch_add(2);
  });
  EXPECT_THAT(results(out, count),
              testing::UnorderedElementsAreArray(tabulate(count, [](int i) { return 2 * i; })));
  EXPECT_THAT(reports("tickets_kernel"), all_vectorised("1 combined atomic"));
}

TEST_F(cpu_target, updates_that_nobody_reads_are_combined_and_none_is_lost) {
  constexpr int items = 100'000;
  for (const int size : {3, 5000}) {
    int* totals = shared<int>(size);
    int* greatest = shared<int>(size);
    q.parallel_for<class histogram_kernel>(
        items, [=](id<1> i) { atomic<int>(totals[i[0] * 31 % size]).fetch_add(2); });
    q.parallel_for(items,
                   [=](id<1> i) { atomic<int>(greatest[i[0] % size]).fetch_max(static_cast<int>(i[0])); });
    std::vector<int> expected(size);
    for (int i = 0; i < items; ++i) expected[i * 31 % size] += 2;
    EXPECT_EQ(results(totals, size), expected);
    EXPECT_EQ(results(greatest, size),
              tabulate(size, [&](int i) { return i + (items - 1 - i) / size * size; }));
  }
  EXPECT_THAT(reports("histogram_kernel"), all_vectorised("each thread combines"));
}

TEST_F(cpu_target, an_update_does_not_wait_if_its_group_reads_the_result) {
  int* total = shared<int>();
  int* out = shared<int>(64);
  q.parallel_for<class read_back_kernel>(nd_range<1>(64, 64), [=](nd_item<1> item) {
    atomic<int>(*total).fetch_add(1);
    sycl::group_barrier(item.get_group());
    out[item.get_local_id(0)] = *total;
  });
  EXPECT_THAT(results(out, 64), Each(64));
  EXPECT_THAT(reports("read_back_kernel"), Each(Not(HasSubstr("each thread combines"))));
}

TEST_F(cpu_target, an_update_does_not_wait_if_a_later_work_item_may_be_waiting_for_it) {
  int* turn = shared<int>();
  q.parallel_for<class relay_kernel>(1, [=](id<1> i) {
    while (atomic<int>(*turn).load() < static_cast<int>(i[0])) {
    }
    atomic<int>(*turn).fetch_add(1);
  });
  EXPECT_THAT(results(turn, 1), Each(1));
  EXPECT_THAT(reports("relay_kernel"), Each(Not(HasSubstr("each thread combines"))));
}

TEST_F(cpu_target, work_items_that_take_a_lock_do_not_wait_for_their_own_vector) {
  int* lock = shared<int>();
  int* total = shared<int>();
  q.parallel_for<class lock_kernel>(count, [=](id<1>) {
    const atomic<int, sycl::memory_order::acq_rel> held(*lock);
    while (held.exchange(1) != 0) {
    }
    ++*total;
    held.store(0);
  });
  EXPECT_THAT(results(total, 1), Each(count));
  EXPECT_THAT(reports("lock_kernel"), all_stay_scalar("a loop may wait"));
}

template <int Length>
int pick_from_private_array(int i) {
  int own[Length];
  for (int k = 0; k < Length; ++k) own[k] = k ^ i;
  return own[i * 7 % Length] + own[(i + 5) % Length];
}

TEST_F(cpu_target, a_frame_of_several_pages_is_probed_without_harm) {
  int* out = shared<int>(256);
  q.parallel_for(range<2>(8, 32), [=](item<2> it) {
    out[it.get_linear_id()] = pick_from_private_array<1200>(static_cast<int>(it.get_linear_id()));
  });
  EXPECT_EQ(results(out, 256), tabulate(256, pick_from_private_array<1200>));
}

TEST_F(cpu_target, a_frame_may_be_larger_than_the_stack_of_the_thread_that_waits) {
  int* out = shared<int>(32);
  q.parallel_for(nd_range<1>(32, 32), [=](nd_item<1> it) [[sycl::reqd_sub_group_size(32)]] {
    const int own = pick_from_private_array<100'000>(static_cast<int>(it.get_local_id(0)));
    out[it.get_local_id(0)] = sycl::permute_group_by_xor(it.get_sub_group(), own, 1);
  });
  EXPECT_EQ(results(out, 32), tabulate(32, [](int i) { return pick_from_private_array<100'000>(i ^ 1); }));
}

TEST_F(cpu_target, a_cycle_with_several_entries_keeps_each_lane_s_values) {
  const auto wander = [](int i) {
    int value = i;
    bool again = false;
    if (i % 3 == 0) goto first;
    if (i % 3 == 1) goto second;
  third:
    value += 7;
    again = true;
    if (value % 2 == 0) goto first;
  second:
    if (again && value > 1200) return value;
    value += 100;
  first:
    if (again && value > 1100) return -value;
    value += 31;
    goto third;
  };
  int* out = shared<int>(count);
  q.parallel_for(count, [=](id<1> i) { out[i] = wander(static_cast<int>(i[0])); });
  EXPECT_EQ(results(out, count), tabulate(count, wander));
}

TEST_F(cpu_target, a_group_of_loads_does_not_overtake_a_group_of_stores) {
  struct point {
    int x;
    int y;
  };
  point* points = shared<point>(count);
  int* partners = shared<int>(count);
  int* out = shared<int>(count);
  for (int i = 0; i < count; ++i) {
    points[i] = {1, 2};
    partners[i] = i;
  }
  q.parallel_for(count, [=](id<1> i) {
    const std::size_t partner = partners[i];
    points[i].x = 10;
    const int before = points[partner].y;
    points[i].y = 20;
    out[i] = 100 * before + points[partner].x;
  });
  EXPECT_THAT(results(out, count), Each(210));
}

TEST_F(cpu_target, an_atomic_of_a_narrower_scope_follows_the_work_item_s_own_update) {
  constexpr int size = 1024;
  int* values = shared<int>(size);
  q.parallel_for(nd_range<1>(size, 64), [=](nd_item<1> it) {
    int& own = values[it.get_global_id(0)];
    atomic<int>(own).fetch_add(1);
    sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::work_group>(own).store(5);
  });
  EXPECT_THAT(results(values, size), Each(5));
}

TEST_F(cpu_target, what_a_work_item_read_under_a_lock_is_still_its_own_after_a_barrier) {
  constexpr int size = 1024;
  int* lock = shared<int>();
  int* next = shared<int>();
  int* out = shared<int>(size);
  q.parallel_for(nd_range<1>(size, 64), [=](nd_item<1> it) {
    const atomic<int, sycl::memory_order::acq_rel> held(*lock);
    while (held.exchange(1) != 0) {
    }
    const int ticket = (*next)++;
    held.store(0);
    sycl::group_barrier(it.get_group());
    out[ticket] = 1;
  });
  EXPECT_THAT(results(out, size), Each(1));
}

}  // namespace
