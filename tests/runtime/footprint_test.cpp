// The interval arithmetic that proves arrays distinct must never leave out a value.
#include "format/footprint.hpp"

#include <gtest/gtest.h>

#include <random>

namespace spoke::format {
namespace {

using enum bound_operation;
using range = std::pair<int, int>;

/// The step `last` takes the ranges as its `a`, `b` and `c`.
interval result_of(bound_operation last, const std::array<range, 3>& operands, std::int64_t number = 0) {
  footprint program;
  for (const auto& [least, most] : operands) {
    const auto first = static_cast<std::uint32_t>(program.steps.size());
    program.steps.insert(program.steps.end(),
                         {{constant, 0, 0, 0, least}, {constant, 0, 0, 0, most}, {either, first, first + 1}});
  }
  program.steps.push_back({last, 2, 5, 8, number});
  program.results = {9};
  const std::size_t sizes[] = {1, 1, 1};
  return program.addresses({{}, sizes, sizes, 1}).front();
}

TEST(footprint, each_operation_covers_all_that_its_operands_can_give) {
  std::mt19937 random(1);
  const auto some_range = [&]() -> range {
    const int least = static_cast<int>(random() % 41) - 20;
    return {least, least + random() % 2 * (random() % 12)};
  };
  for (int round = 0; round < 2000; ++round) {
    const range a = some_range();
    const range b = some_range();
    const int x = std::uniform_int_distribution(a.first, a.second)(random);
    const int y = std::uniform_int_distribution(b.first, b.second)(random);
    std::vector<std::pair<bound_operation, int>> cases = {{add, x + y},
                                                          {subtract, x - y},
                                                          {multiply, x * y},
                                                          {bit_and, x & y},
                                                          {bit_or, x | y},
                                                          {bit_or, x ^ y},
                                                          {minimum, std::min(x, y)},
                                                          {maximum, std::max(x, y)},
                                                          {as_unsigned, x & 7},
                                                          {as_signed, ((x + 4) & 7) - 4}};
    if (y != 0) cases.insert(cases.end(), {{divide, x / y}, {remainder, x % y}});
    if (y >= 0 && y < 20) cases.insert(cases.end(), {{shift_left, x << y}, {shift_right, x >> y}});
    for (const auto& [operation, value] : cases) {
      const interval found = result_of(operation, {a, b, {}}, 3);
      ASSERT_TRUE(found.least <= value && value <= found.most)
          << static_cast<int>(operation) << " of " << x << " and " << y;
    }
  }
}

TEST(footprint, a_counter_keeps_to_one_side_of_its_start_only_if_it_cannot_turn_or_wrap) {
  const auto least_of = [](range step, range later) {
    return result_of(count, {range(5, 5), step, later}, 8).least;
  };
  EXPECT_TRUE(least_of({1, 2}, {-100, 100}) == 5);
  EXPECT_TRUE(least_of({-1, 2}, {-100, 100}) == -100);
  EXPECT_TRUE(least_of({1, 2}, {-100, 127}) == -100);
}

}  // namespace
}  // namespace spoke::format
