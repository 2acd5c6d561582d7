// What SPIR-V and its drivers lack, and Spoke must therefore build from other things. Every device gets it
// right.
#include "kernels/kernel_test.hpp"

#include <array>
#include <cassert>
#include <numeric>
#include <random>

namespace {

using testing::ElementsAre;

class lowering : public kernel_test {
protected:
  /// Compares a function of two 64-bit numbers on the device and on the host, at the edges and at random.
  template <typename Function>
  void expect_the_hosts_results(const Function& function) {
    constexpr std::uint64_t edges[] = {0, 1, 63, 64, 65, 127, 1ULL << 63, (1ULL << 63) - 1, ~0ULL, 0xffffff};
    constexpr std::size_t side = 2 * std::size(edges);
    auto* const numbers = shared<std::uint64_t>(side);
    std::generate_n(std::copy(std::begin(edges), std::end(edges), numbers), std::size(edges),
                    std::mt19937_64(5));
    const auto at = [=](std::size_t i) { return function(numbers[i / side], numbers[i % side]); };
    EXPECT_EQ(in_each_item(sycl::range<1>(side * side), [=](sycl::item<1> it) { return at(it[0]); }),
              tabulate(side * side, at));
  }
};

TEST_F(lowering, integers_of_128_bits_are_exact) {
  using wide = unsigned __int128;
  expect_the_hosts_results([](std::uint64_t a, std::uint64_t b) {
    const wide x = wide{a} << 64 | b;
    const wide y = wide{b} * (a | 1) + 1;
    const auto negative = -static_cast<__int128>(x >> 1);
    return std::array<wide, 8>{x + y,
                               x - y,
                               x * y,
                               x << b % 128,
                               x >> a % 128,
                               static_cast<wide>(negative >> a % 128),
                               wide{x < y} + 2 * (negative < static_cast<__int128>(y)),
                               x / y + x % y};
  });
}

TEST_F(lowering, a_loop_that_all_share_may_lie_in_one_that_they_leave_at_different_times) {
  const int trips = 3 + *shared<int>(1);
  const auto sum = [=](std::size_t i) {
    float total = 0;
    std::size_t round = 0;
    do {
      for (int trip = 0; trip < trips; ++trip) total += 0.5F;
    } while (++round < i % 4);
    return total;
  };
  EXPECT_EQ(
      in_each_item(sycl::nd_range<1>(32, 16), [=](sycl::nd_item<1> it) { return sum(it.get_global_id(0)); }),
      tabulate(32, sum));
}

TEST_F(lowering, integers_of_odd_widths_are_exact) {
  expect_the_hosts_results([](std::uint64_t a, std::uint64_t b) {
    const auto x = static_cast<_BitInt(24)>(a);
    const auto y = static_cast<unsigned _BitInt(40)>(b);
    struct [[gnu::packed]] {
      std::uint64_t low : 20, high : 28;
    } fields[2] = {{a, b}, {b, a}};
    // LLVM sums this in 65 bits.
    std::uint64_t triangle = 0;
    for (std::uint64_t i = 0; i < a % 1000; ++i) triangle += i;
    unsigned _BitInt(33) carried = b;
    for (std::uint64_t i = 0; i < a % 50; ++i) {
      triangle ^= carried >> 1;
      carried = carried * carried + 3;
    }
    return std::array<std::int64_t, 5>{x >> 3, x / (x % 7 == 0 ? 5 : 3), static_cast<std::int64_t>(y * y + y),
                                       fields[a & 1].high + fields[b & 1].low,
                                       static_cast<std::int64_t>(triangle)};
  });
}

TEST_F(lowering, narrow_indices_wrap_one_by_one) {
  int* const table = shared<int>(256) + 128;
  std::iota(table - 128, table + 128, 0);
  expect_the_hosts_results([=](std::uint64_t a, std::uint64_t) {
    const auto at = [=](std::uint64_t i) { return table[static_cast<std::int8_t>(17 - 2 * i)]; };
    return std::array{at(a), at(a + 84)};
  });
}

TEST_F(lowering, narrow_overflow_builtins_are_exact) {
  expect_the_hosts_results([](std::uint64_t a, std::uint64_t b) {
    const auto checked = [=](auto result) {
      const auto x = static_cast<decltype(result)>(a);
      const auto y = static_cast<decltype(result)>(b);
      std::uint64_t all = __builtin_add_overflow(x, y, &result);
      all = (all * 65537 + result) * 2 + __builtin_sub_overflow(x, y, &result);
      all = (all * 65537 + result) * 2 + __builtin_mul_overflow(x, y, &result);
      return all * 65537 + result;
    };
    return std::array{checked(std::uint8_t()), checked(std::int8_t()), checked(std::uint16_t()),
                      checked(std::int16_t())};
  });
}

TEST_F(lowering, bit_and_overflow_builtins_are_exact) {
  expect_the_hosts_results([](std::uint64_t a, std::uint64_t b) {
    const auto x = static_cast<std::int64_t>(a);
    const auto y = static_cast<std::int64_t>(b);
    std::int64_t signed_result = 0;
    std::uint64_t result = 0;
    const unsigned overflows =
        __builtin_add_overflow(x, y, &signed_result) | __builtin_mul_overflow(x, y, &signed_result) << 1 |
        __builtin_sub_overflow(a, b, &result) << 2 | __builtin_mul_overflow(a, b, &result) << 3;
    return std::array<std::uint64_t, 7>{overflows,
                                        result,
                                        __builtin_bswap64(a),
                                        __builtin_bitreverse32(a),
                                        __builtin_rotateleft64(a, b),
                                        __builtin_rotateright16(a, b),
                                        static_cast<std::uint64_t>(x < y ? -1 : x != y)};
  });
}

TEST_F(lowering, constant_tables_may_hold_pointers) {
  expect_the_hosts_results([](std::uint64_t a, std::uint64_t b) {
    static constexpr const char* words[] = {"alpha", "beta", "gamma"};
    static constexpr short primes[] = {2, 3, 5, 7, 11};
    return words[a % 3][b % 4] * primes[b % 5];
  });
}

TEST_F(lowering, one_pointer_may_point_to_any_memory) {
  int* const global = shared<int>(1);
  *global = 100;
  EXPECT_THAT(in_each_item(sycl::nd_range<1>(3, 1),
                           [=](sycl::nd_item<1> it) {
                             int own = 300;
                             int& local = *sycl::ext::oneapi::group_local_memory<int>(it.get_group(), 200);
                             int* const choices[] = {global, &local, &own};
                             int* const chosen = choices[it.get_global_id(0)];
                             __atomic_fetch_add(chosen, 1, __ATOMIC_RELAXED);
                             return *chosen;
                           }),
              ElementsAre(101, 201, 301));
}

TEST_F(lowering, a_private_variable_may_be_exchanged_atomically) {
  expect_the_hosts_results([](std::uint64_t a, std::uint64_t b) {
    const bool exchanged = __atomic_compare_exchange_n(&a, &b, 7, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
    return std::array<std::uint64_t, 3>{exchanged, a, b};
  });
}

TEST_F(lowering, narrow_atomics_leave_their_neighbours_alone) {
  auto* const bytes = shared<std::uint8_t>(4);
  auto* const shorts = shared<std::uint16_t>(2);
  q.parallel_for(300, [=](sycl::id<1> i) {
    __atomic_fetch_add(bytes + i % 3, 3, __ATOMIC_RELAXED);
    std::uint16_t seen = __atomic_load_n(shorts + 1, __ATOMIC_RELAXED);
    while (!__atomic_compare_exchange_n(shorts + 1, &seen, seen + 1, false, __ATOMIC_ACQ_REL,
                                        __ATOMIC_ACQUIRE)) {
    }
  });
  EXPECT_THAT(results(bytes, 4), ElementsAre(300 % 256, 300 % 256, 300 % 256, 0));
  EXPECT_THAT(results(shorts, 2), ElementsAre(0, 300));
}

TEST_F(lowering, a_closure_may_be_large_and_strictly_aligned) {
  struct alignas(64) {
    int values[2000];
  } table;
  int* const sums = shared<int>(20);
  for (int launch = 0; launch < 20; ++launch) {
    std::iota(std::begin(table.values), std::end(table.values), launch);
    q.single_task([=] {
      sums[launch] =
          table.values[launch] + table.values[1999] + reinterpret_cast<std::uintptr_t>(&table) % 64;
    });
  }
  EXPECT_EQ(results(sums, 20), tabulate(20, [](int launch) { return 3 * launch + 1999; }));
}

TEST_F(lowering, a_fill_takes_any_pattern_at_any_address) {
  using odd = std::array<char, 3>;
  using even = std::array<char, 8>;
  auto* const memory = shared<char>(1 + 8 * 37 + 1);
  q.fill(memory + 1, even{1, 2, 3, 4, 5, 6, 7, 8}, 37).wait();
  q.fill(memory + 1, odd{9, 10, 11}, 5);
  EXPECT_EQ(results(memory, 298), tabulate(298, [](std::size_t i) -> char {
              return i == 0 || i == 297 ? 0 : i <= 15 ? 9 + (i - 1) % 3 : 1 + (i - 1) % 8;
            }));
}

TEST_F(lowering, printf_takes_strings_that_are_made_at_run_time_and_may_print_much) {
  char* const word = shared<char>(4);
  std::copy_n("abc", 3, word);
  // More than a device's buffer holds at once.
  constexpr std::size_t rounds = 30;
  constexpr std::size_t lines = 4000;
  testing::internal::CaptureStdout();
  for (std::size_t round = 0; round < rounds; ++round) {
    q.parallel_for(lines, [=](sycl::id<1>) {
       std::printf("%s %.2s %4.1f %%\n", word, word + 1, 2.5);
     }).wait();
  }
  const std::string printed = testing::internal::GetCapturedStdout();
  const std::string line = "abc bc  2.5 %\n";
  EXPECT_EQ(printed.size(), rounds * lines * line.size());
  EXPECT_EQ(printed.substr(printed.size() - line.size()), line);
}

TEST_F(lowering, a_printed_float_keeps_its_value_at_the_ends_of_its_range) {
  using limits = std::numeric_limits<float>;
  constexpr std::array values = {-0.0F,         1.5F,        limits::max(),      -limits::infinity(),
                                 limits::min(), 0x1.8p-130F, limits::quiet_NaN()};
  float* const given = shared<float>(values.size());
  std::ranges::copy(values, given);
  testing::internal::CaptureStdout();
  q.single_task([=] {
     for (std::size_t i = 0; i < values.size(); ++i) std::printf("%.9g ", given[i]);
   }).wait();
  EXPECT_EQ(testing::internal::GetCapturedStdout(),
            "-0 1.5 3.40282347e+38 -inf 1.17549435e-38 1.10202595e-39 nan ");
}

TEST_F(lowering, a_failed_assertion_ends_the_program_and_says_where) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const int* const zero = shared<int>(1);
  const auto run = [&]() noexcept {
    q.parallel_for(100, [=](sycl::id<1> i) { assert(i[0] != 77 || *zero == 1); }).wait();
  };
  EXPECT_DEATH(run(), "lowering_test.cpp.*Assertion `i\\[0\\] != 77");
}

}  // namespace
