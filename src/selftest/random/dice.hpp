// Random choices that are the same on every machine.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>

namespace spoke::random {

/// SplitMix64. Each part of a kernel gets dice of its own, so leaving one out does not change the others.
class dice {
public:
  explicit dice(std::uint64_t seed) : state_(seed) {}

  /// Names the part that these dice decide, until they are thrown.
  std::uint64_t id() const { return state_; }

  std::uint64_t bits() {
    std::uint64_t z = state_ += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
  }

  dice split() { return dice(bits()); }
  unsigned below(std::size_t limit) { return bits() % limit; }
  int between(int low, int high) { return low + static_cast<int>(below(high - low + 1)); }
  bool chance(unsigned percent) { return below(100) < percent; }

  template <typename T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }
  template <typename Range>
  auto pick_from(const Range& choices) {
    return choices[below(std::size(choices))];
  }

private:
  std::uint64_t state_;
};

}  // namespace spoke::random
