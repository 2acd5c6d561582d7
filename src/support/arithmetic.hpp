#pragma once

#include <cstdint>

namespace spoke {

constexpr std::uint64_t divide_up(std::uint64_t value, std::uint64_t divisor) {
  return (value + divisor - 1) / divisor;
}

constexpr std::uint64_t round_up(std::uint64_t value, std::uint64_t multiple) {
  return divide_up(value, multiple) * multiple;
}

/// Of the sizes on three axes.
template <typename Sizes>
std::uint64_t saturating_product(const Sizes& sizes) {
  if (sizes[0] == 0 || sizes[1] == 0 || sizes[2] == 0) return 0;
  std::uint64_t total = 0;
  const bool overflowed =
      __builtin_mul_overflow(sizes[0], sizes[1], &total) || __builtin_mul_overflow(total, sizes[2], &total);
  return overflowed ? UINT64_MAX : total;
}

}  // namespace spoke
