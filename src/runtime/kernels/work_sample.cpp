#include "runtime/kernels/work_sample.hpp"

#include <cstring>
#include <random>

namespace spoke {
namespace {

using whole = __int128;
using operation = format::work_operation;

whole as_unsigned(whole a, std::int64_t bits) { return a & ((whole{1} << bits) - 1); }

work_value trips(whole first, whole second, bool until_zero) {
  if (until_zero && first > 0) first = -first, second = -second;
  if (first >= 0) return 1;
  if (second <= first) return std::nullopt;
  const whole approach = second - first;
  return (approach - 1 - first) / approach + 1;
}

work_value combine(const format::work_step& step, whole a, whole b) {
  const bool is_shift = b >= 0 && b < 64;
  whole product = 0;
  switch (step.operation) {
    case operation::add: return a + b;
    case operation::subtract: return a - b;
    case operation::multiply: return __builtin_mul_overflow(a, b, &product) ? work_value() : product;
    case operation::divide: return b == 0 ? work_value() : a / b;
    case operation::remainder: return b == 0 ? work_value() : a % b;
    case operation::shift_left: return is_shift ? a << b : work_value();
    case operation::shift_right: return is_shift ? a >> b : work_value();
    case operation::bit_and: return a & b;
    case operation::bit_or: return a | b;
    case operation::bit_xor: return a ^ b;
    case operation::less: return a < b ? -1 : 0;
    case operation::equal: return a == b ? -1 : 0;
    default: return trips(a, b, step.number == 1);
  }
}

}  // namespace

std::vector<work_value> sample_work(const format::work_model& model, const format::launch_arguments& launch,
                                    const std::array<std::size_t, 3>& global_id, std::uint32_t seed) {
  std::vector<work_value> known;
  known.reserve(model.steps.size());
  std::seed_seq mixed{seed};
  std::minstd_rand dice(mixed);
  const auto result_of = [&](const format::work_step& step) -> work_value {
    switch (step.operation) {
      case operation::unknown: return std::nullopt;
      case operation::constant: return step.number;
      case operation::field: {
        std::uint64_t value = 0;
        std::memcpy(&value, &launch.closure[step.number], step.a);
        return value;
      }
      case operation::global_id: return global_id[step.number];
      case operation::global_size: return launch.global_size[step.number];
      case operation::local_size: return launch.local_size[step.number];
      case operation::sub_group_width: return launch.sub_group_width;
      default: break;
    }
    const work_value a = known[step.a];
    const work_value b = known[step.b];
    switch (step.operation) {
      case operation::as_unsigned: return a ? as_unsigned(*a, step.number) : a;
      case operation::as_signed: {
        const whole half = whole{1} << (step.number - 1);
        return a ? as_unsigned(*a + half, step.number) - half : a;
      }
      case operation::select: return (a ? *a != 0 : dice() > dice.max() / 2) ? b : known[step.c];
      case operation::branch: return !b ? (*a + 1) / 2 : *b != 0 ? *a : 0;
      case operation::iteration: {
        const whole thrown = dice();
        return a ? *a * thrown / (whole{dice.max()} + 1) : a;
      }
      case operation::or_one: return a.value_or(1);
      default: return a && b ? combine(step, *a, *b) : std::nullopt;
    }
  };
  for (const format::work_step& step : model.steps) known.push_back(result_of(step));
  return known;
}

}  // namespace spoke
