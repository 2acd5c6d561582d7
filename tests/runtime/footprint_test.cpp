// The interval arithmetic that proves arrays distinct must never leave out a value.
#include "format/item_reach.hpp"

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

/// An address of `x * across + y * down + start`, cut to `bits`, and the `bytes` from there.
struct walk {
  int across, down, start, bits, bytes;

  int first_at(int x, int y) const { return (x * across + y * down + start) & ((1 << bits) - 1); }

  item_reach reach(const launch_arguments& launch) const {
    const footprint program{{{global_id, 0, 0, 0, 0},
                             {constant, 0, 0, 0, across},
                             {multiply, 0, 1},
                             {global_id, 0, 0, 0, 1},
                             {constant, 0, 0, 0, down},
                             {multiply, 4, 3},
                             {add, 2, 5},
                             {constant, 0, 0, 0, start},
                             {add, 6, 7},
                             {as_unsigned, 8, 0, 0, bits},
                             {constant},
                             {constant, 0, 0, 0, bytes - 1},
                             {either, 10, 11},
                             {add, 9, 12}},
                            {13}};
    return item_reaches(program, launch).front();
  }
};

TEST(footprint, accesses_that_are_said_to_meet_only_within_items_do) {
  std::mt19937 random(1);
  const auto from = [&](int least, int most) { return std::uniform_int_distribution(least, most)(random); };
  int proofs = 0;
  for (int round = 0; round < 20000; ++round) {
    const int group = from(1, 2);
    const int width = group * from(1, 3);
    const int items = width * from(1, 3);
    const std::size_t global[] = {static_cast<std::size_t>(width), static_cast<std::size_t>(items / width),
                                  1};
    const std::size_t local[] = {static_cast<std::size_t>(group), 1, 1};
    const launch_arguments launch{{}, global, local, 1};
    const walk a{from(-5, 5), from(-20, 20), from(0, 80), from(4, 8), from(1, 3)};
    const walk b{a.across, from(0, 3) == 0 ? from(-20, 20) : a.down, a.start + from(-2, 2), from(4, 8),
                 from(1, 3)};
    if (may_overlap(a.reach(launch), b.reach(launch))) {
      if (!only_within_items(a.reach(launch), b.reach(launch), launch)) continue;
      ++proofs;
    }
    for (int i = 0; i < items; ++i) {
      for (int j = 0; j < items; ++j) {
        const int gap = b.first_at(j % width, j / width) - a.first_at(i % width, i / width);
        ASSERT_TRUE(i == j || gap >= a.bytes || -gap >= b.bytes) << "round " << round;
      }
    }
  }
  EXPECT_GT(proofs, 1000);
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
