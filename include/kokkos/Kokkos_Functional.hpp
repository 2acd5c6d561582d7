// Hashes and comparisons for the keys of an UnorderedMap.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

namespace Kokkos {
namespace Impl {

/// The finaliser of SplitMix64: a bijection in which every bit of the input affects every bit of the output.
constexpr std::uint64_t scramble(std::uint64_t x) {
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return x ^ x >> 31;
}

}  // namespace Impl

/// Of a key's bytes, so the key must have no padding.
template <class T>
struct pod_hash {
  std::uint32_t operator()(const T& key, std::uint32_t seed = 0) const {
    std::uint64_t words[(sizeof(T) + 7) / 8] = {};
    __builtin_memcpy(words, static_cast<const void*>(&key), sizeof(T));
    std::uint64_t hash = seed;
    for (const std::uint64_t word : words) hash = Impl::scramble(hash + word + 1);
    return static_cast<std::uint32_t>(hash);
  }
};

template <class T>
struct pod_equal_to {
  bool operator()(const T& a, const T& b) const {
    return __builtin_memcmp(static_cast<const void*>(&a), static_cast<const void*>(&b), sizeof(T)) == 0;
  }
};

using std::equal_to, std::not_equal_to, std::greater, std::less, std::greater_equal, std::less_equal;

}  // namespace Kokkos
