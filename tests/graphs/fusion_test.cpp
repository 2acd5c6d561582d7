// Fused kernels must give the bits that their parts give, and be made only where that is sure.
#include "kernels/kernel_test.hpp"

#include <random>

namespace {

using std::size_t;
using testing::HasSubstr;
using testing::Not;

const bool is_set_up = setenv("SPOKE_FUSE", "eager", 1) == 0 && setenv("SPOKE_REPORT", "1", 1) == 0;

constexpr size_t arena_size = 1 << 17;

class fusion : public device_test {
protected:
  /// Expects a graph of the commands to leave the bits that they do by themselves. Returns the report.
  std::string compare(const std::function<void()>& commands) {
    const auto outcome_of = [&](const std::function<void()>& run) {
      for (size_t i = 0; i < arena_size; ++i) arena[i] = static_cast<float>(i % 1009) / 300 - 1;
      run();
      ordered.wait_and_throw();
      return std::string(reinterpret_cast<const char*>(arena), arena_size * sizeof(float));
    };
    testing::internal::CaptureStderr();
    sycl::ext::oneapi::experimental::command_graph graph(ordered);
    graph.begin_recording(ordered);
    commands();
    graph.end_recording();
    const bool is_same =
        outcome_of(commands) == outcome_of([&] { ordered.ext_oneapi_graph(graph.finalize()); });
    const std::string report = testing::internal::GetCapturedStderr();
    EXPECT_TRUE(is_same) << report;
    return report;
  }

  /// Element `i * step` of one array goes to element `i * step` of another.
  void scale(size_t count, float* to, int to_step, const float* from, int from_step) {
    ordered.parallel_for<class scaling>(count, [=](sycl::id<1> id) {
      const int i = static_cast<int>(id);
      to[std::ptrdiff_t{i * to_step}] = from[std::ptrdiff_t{i * from_step}] * 1.1F;
    });
  }

  void shift(size_t count, float* to, const float* from) {
    ordered.parallel_for<class shifting>(count, [=](size_t i) { to[i] = from[i] + 0.3F; });
  }

  sycl::queue ordered{q.get_context(), q.get_device(), sycl::property::queue::in_order()};
  float* const arena = shared<float>(arena_size);
  float* const a = arena + 100;
  float* const b = arena + 40000;
  float* const c = arena + 80000;
};

TEST_F(fusion, a_product_and_a_sum_of_neighbouring_kernels_are_still_rounded_apart) {
  EXPECT_THAT(compare([&] { scale(20000, b, 1, a, 1), shift(20000, b, b), shift(20000, c, b); }),
              HasSubstr("fuses 'scaling + shifting + "));
}

TEST_F(fusion, a_function_of_a_constant_that_an_earlier_kernel_stored_keeps_its_bits) {
  EXPECT_THAT(compare([&, to = a] {
                ordered.parallel_for(100, [=](size_t i) { to[i] = 0.7312F; });
                ordered.parallel_for(100, [=](size_t i) { to[i] = sycl::exp(to[i]) + sycl::rsqrt(to[i]); });
              }),
              HasSubstr("fuses"));
}

TEST_F(fusion, rows_and_guarded_work_groups_are_fused) {
  const auto rows = [&](size_t pitch) {
    return compare([&, to = a] {
      for (int twice = 0; twice < 2; ++twice)
        ordered.parallel_for({7, 30}, [=](sycl::id<2> at) { to[at[0] * pitch + at[1]] *= 1.5F; });
    });
  };
  EXPECT_THAT(rows(30), HasSubstr("fuses"));
  EXPECT_THAT(rows(33), HasSubstr("fuses"));
  const int count = 1000;
  EXPECT_THAT(compare([&, to = a] {
                for (int twice = 0; twice < 2; ++twice) {
                  ordered.parallel_for(sycl::nd_range<1>(1024, 64), [=](sycl::nd_item<1> item) {
                    const int i =
                        static_cast<int>(item.get_group(0) * item.get_local_range(0) + item.get_local_id(0));
                    if (i < count) to[i] += 1;
                  });
                }
              }),
              HasSubstr("fuses"));
}

TEST_F(fusion, the_report_says_why_kernels_stay_apart) {
  const auto expect_apart = [&](const std::string& reason, const std::function<void()>& second) {
    const std::string report = compare([&] { shift(20000, b, a), second(); });
    EXPECT_THAT(report, HasSubstr(reason));
    EXPECT_THAT(report, Not(HasSubstr("fuses")));
  };
  const std::string crosses = "may share data with other work-items of 'shifting'";
  expect_apart(crosses, [&] { shift(20000, c, b + 1); });
  expect_apart(crosses, [&] { shift(20000, a - 1, c); });
  expect_apart(crosses, [&] { scale(20000, c, 1, b + 19999, -1); });
  expect_apart(crosses, [&] { scale(20000, c, 1, b, 0); });
  expect_apart(crosses, [&, from = b, to = c] {
    ordered.parallel_for(20000, [=](size_t i) { to[i] = from[static_cast<std::uint8_t>(i)]; });
  });
  expect_apart("has another range", [&] { shift(19999, c, b); });
  expect_apart("shares no data", [&] { shift(20000, c, c); });
  expect_apart("has atomics", [&, to = c] {
    ordered.parallel_for(20000, [=](size_t i) {
      sycl::atomic_ref<float, sycl::memory_order::relaxed, sycl::memory_scope::device>(to[i]).store(1);
    });
  });
}

TEST_F(fusion, random_graphs_give_the_same_bits_fused_and_unfused) {
  std::mt19937 random(1);
  int fused = 0;
  int refused = 0;
  for (int round = 0; round < 40; ++round) {
    const size_t count = 1 + random() % 700;
    const unsigned seed = random();
    const std::string report = compare([&] {
      std::mt19937 dice(seed);
      // Mostly the work-item's own element, and sometimes a neighbour's.
      const auto near = [&](int array) {
        return arena + 3000 + std::ptrdiff_t{array} * 6000 + (dice() % 6 == 0 ? dice() % 3 : 0);
      };
      const auto step = [&] { return std::array{1, 1, 1, 1, 1, 2, -1, 3}[dice() % 8]; };
      for (int kernel = 0; kernel < 4; ++kernel) {
        const int written = static_cast<int>(dice() % 3);
        const int read = static_cast<int>(dice() % 3);
        float* const to = near(written);
        const int to_step = step();
        // No kernel may race with itself.
        const float* const from = read == written ? to : near(read);
        const int from_step = read == written ? to_step : step();
        dice() % 2 == 0 ? shift(count, to, from) : scale(count, to, to_step, from, from_step);
      }
    });
    fused += report.find("fuses") != std::string::npos;
    refused += report.find("may share data") != std::string::npos;
  }
  EXPECT_GT(fused, 20);
  EXPECT_GT(refused, 10);
}

}  // namespace
