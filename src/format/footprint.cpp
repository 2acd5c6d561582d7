#include "format/footprint.hpp"

#include <algorithm>
#include <cstring>

namespace spoke::format {
namespace {

using whole = __int128;

constexpr whole power_of_two(std::int64_t bits) { return whole{1} << bits; }

constexpr interval nothing{1, 0};
/// Wider than any integer of a kernel, yet narrow enough to be added to itself.
constexpr interval everything{-power_of_two(100), power_of_two(100)};

interval exactly(whole value) { return {value, value}; }

interval either(interval a, interval b) {
  if (a.is_empty() || b.is_empty()) return a.is_empty() ? b : a;
  return {std::min(a.least, b.least), std::max(a.most, b.most)};
}

interval both(interval a, interval b) { return {std::max(a.least, b.least), std::min(a.most, b.most)}; }

/// Into the 2^bits numbers that start at `least`.
interval wrap(interval a, std::int64_t bits, whole least) {
  const whole periods = (a.least - least) >> bits;
  if (periods != (a.most - least) >> bits) return {least, least + power_of_two(bits) - 1};
  return {a.least - periods * power_of_two(bits), a.most - periods * power_of_two(bits)};
}

/// For an operation that moves one way with each operand.
template <typename Operation>
interval from_corners(interval a, interval b, Operation operation) {
  const auto [least, most] = std::minmax({operation(a.least, b.least), operation(a.least, b.most),
                                          operation(a.most, b.least), operation(a.most, b.most)});
  return {least, most};
}

interval multiply(interval a, interval b) {
  bool is_huge = false;
  const interval product = from_corners(a, b, [&](whole x, whole y) {
    whole result = 0;
    is_huge |= __builtin_mul_overflow(x, y, &result) || result < everything.least || result > everything.most;
    return result;
  });
  return is_huge ? everything : product;
}

/// A kernel that divides by zero has no defined result, so 0 is left out of a divisor.
interval divide(interval a, interval b) {
  if (b.least < 0 || b.most == 0) return everything;
  return from_corners(a, {std::max<whole>(b.least, 1), b.most}, [](whole x, whole y) { return x / y; });
}

interval remainder(interval a, interval b) {
  if (b.least < 0 || b.most == 0) return everything;
  if (b.least == b.most && a.least / b.least == a.most / b.least && a.least >= 0)
    return {a.least % b.least, a.most % b.least};
  return both(either(a, exactly(0)), {1 - b.most, b.most - 1});
}

interval powers_of_two(interval bits) {
  if (bits.least < 0 || bits.most >= 64) return {1, power_of_two(63)};
  return {power_of_two(bits.least), power_of_two(bits.most)};
}

interval bit_and(interval a, interval b) {
  if (a.least == a.most) std::swap(a, b);
  // The usual masks keep the low bits or clear them.
  if (b.least == b.most && b.least >= 0 && (b.least & (b.least + 1)) == 0 && a.least >= 0)
    return remainder(a, exactly(b.least + 1));
  if (b.least == b.most && b.least < 0 && (-b.least & (-b.least - 1)) == 0)
    return {a.least & b.least, a.most & b.least};
  if (a.least < 0 && b.least < 0) return everything;
  return {0, std::min(a.least < 0 ? b.most : a.most, b.least < 0 ? a.most : b.most)};
}

interval bit_or(interval a, interval b) {
  if (a.least < 0 || b.least < 0) return everything;
  // No bit changes above the highest of the smaller operand.
  whole low_bits = 0;
  while (low_bits < std::min(a.most, b.most)) low_bits = 2 * low_bits + 1;
  return {0, std::max(a.most, b.most) | low_bits};
}

interval unequal(interval a, interval b) {
  if (b.least != b.most) return a;
  return {a.least + (a.least == b.least ? 1 : 0), a.most - (a.most == b.least ? 1 : 0)};
}

interval shrink_with(interval a, interval before, interval after, std::int64_t bits) {
  if (after.is_empty()) return nothing;
  if (before.most - before.least >= power_of_two(bits) - 1) return a;
  return {a.least + (after.least - before.least), a.most - (before.most - after.most)};
}

interval count(interval start, interval step, interval later, std::int64_t bits) {
  const interval any = either(start, later);
  if (step.least >= 0 && any.most + step.most < power_of_two(bits - 1)) return {start.least, any.most};
  if (step.most <= 0 && any.least + step.least >= -power_of_two(bits - 1)) return {any.least, start.most};
  return any;
}

interval starting_point(const bound_step& step, const launch_arguments& launch) {
  using enum bound_operation;
  switch (step.operation) {
    case constant: return exactly(step.number);
    case field: {
      for (const loose_field& loose : launch.loose) {
        if (loose.offset == step.number && loose.bytes == step.a) return loose.values;
      }
      std::uint64_t value = 0;
      std::memcpy(&value, &launch.closure[step.number], step.a);
      const std::int64_t bits = std::int64_t{8} * step.a;
      return wrap(exactly(value), bits, -power_of_two(bits - 1));
    }
    case global_size: return exactly(launch.global_size[step.number]);
    case local_size: return exactly(launch.local_size[step.number]);
    case sub_group_width: return exactly(launch.sub_group_width);
    case global_id: return {0, launch.global_size[step.number] - 1};
    case local_id: return {0, launch.local_size[step.number] - 1};
    case group_id: return {0, launch.global_size[step.number] / launch.local_size[step.number] - 1};
    default: return everything;
  }
}

}  // namespace

interval combine(const bound_step& step, interval a, interval b, interval c) {
  using operation = bound_operation;
  if (step.operation == operation::either) return either(a, b);
  if (step.operation == operation::count && b.is_empty()) return a;
  if (a.is_empty()) return nothing;
  if (step.operation == operation::as_signed) return wrap(a, step.number, -power_of_two(step.number - 1));
  if (step.operation == operation::as_unsigned) return wrap(a, step.number, 0);
  if (b.is_empty()) return nothing;
  switch (step.operation) {
    case operation::add: return {a.least + b.least, a.most + b.most};
    case operation::subtract: return {a.least - b.most, a.most - b.least};
    case operation::multiply: return multiply(a, b);
    case operation::divide: return divide(a, b);
    case operation::remainder: return remainder(a, b);
    case operation::shift_left: return multiply(a, powers_of_two(b));
    case operation::shift_right:
      return from_corners(a, powers_of_two(b), [](whole x, whole y) { return (x & -y) / y; });
    case operation::bit_and: return bit_and(a, b);
    case operation::bit_or: return bit_or(a, b);
    case operation::minimum: return {std::min(a.least, b.least), std::min(a.most, b.most)};
    case operation::maximum: return {std::max(a.least, b.least), std::max(a.most, b.most)};
    case operation::both: return both(a, b);
    case operation::at_most: return {a.least, std::min(a.most, b.most)};
    case operation::at_least: return {std::max(a.least, b.least), a.most};
    case operation::unequal: return unequal(a, b);
    case operation::shrink_with: return shrink_with(a, b, c, step.number);
    case operation::count: return count(a, b, c, step.number);
    default: return everything;
  }
}

std::vector<interval> footprint::bounds(const launch_arguments& launch) const {
  std::vector<interval> known;
  known.reserve(steps.size());
  for (const bound_step& step : steps) {
    known.push_back(step.operation <= bound_operation::anything ||
                            step.operation >= bound_operation::global_id
                        ? starting_point(step, launch)
                        : combine(step, known[step.a], known[step.b], known[step.c]));
  }
  return known;
}

std::vector<interval> footprint::addresses(const launch_arguments& launch) const {
  const std::vector<interval> known = bounds(launch);
  std::vector<interval> wanted;
  wanted.reserve(results.size());
  for (const std::uint32_t result : results) wanted.push_back(known[result]);
  return wanted;
}

}  // namespace spoke::format
