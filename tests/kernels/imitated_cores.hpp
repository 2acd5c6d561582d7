// Tensor cores' instructions as the PTX manual describes them, so that a CPU can test the code above them.
#pragma once

#include <sycl/sycl.hpp>

#include <array>

struct imitated_cores {
  static unsigned group() { return __spoke_sub_group_lane() >> 2; }
  static unsigned member() { return __spoke_sub_group_lane() % 4; }

  static bool can_turn() { return true; }

  static std::uint32_t turn(std::uint32_t tile) {
    std::uint32_t turned = 0;
    for (unsigned i = 0; i < 2; ++i)
      turned |= element<std::uint16_t>(tile, 2 * member() + i, group()) << 16 * i;
    return turned;
  }

  template <unsigned Count>
  static void load_tiles(std::uint32_t (&tiles)[Count], const void* line, bool turns) {
    for (unsigned i = 0; i < Count; ++i) {
      const auto* own = static_cast<const char*>(spoke::shuffle(line, 8 * i + group()));
      if (reinterpret_cast<std::uintptr_t>(own) % 16 != 0) __builtin_abort();
      __builtin_memcpy(tiles + i, own + std::size_t{4} * member(), 4);
      if (turns) tiles[i] = turn(tiles[i]);
    }
  }

  template <typename A, typename B, typename Sum, typename Word>
  static void multiply_add(Sum* c, const Word* a, const Word* b) {
    using left = sycl::detail::matrix_element<A>;
    using right = sycl::detail::matrix_element<B>;
    constexpr unsigned terms = sizeof(left) <= 2 ? 16 : 32 / sizeof(left);
    constexpr unsigned terms_in_word = 4 * sizeof(Word) / sizeof(left);
    for (unsigned i = 0; i < (sizeof(Word) == 8 ? 2 : 4); ++i) {
      for (unsigned k = 0; k < terms; ++k) {
        c[i] += element<left>(a[k / terms_in_word * 2 + i / 2], group(), k % terms_in_word) *
                element<right>(b[k / terms_in_word], member() * 2 + i % 2, k % terms_in_word);
      }
    }
  }

  template <typename T, typename Word>
  static T element(Word word, unsigned line, unsigned place) {
    constexpr unsigned count = sizeof(Word) / sizeof(T);  // NOLINT(bugprone-sizeof-expression)
    return sycl::bit_cast<std::array<T, count>>(
        spoke::shuffle(word, 4 * line + place / count))[place % count];
  }
};

/// Stands for a sub-group of 32.
struct imitated_warp {
  explicit imitated_warp(sycl::sub_group /*group*/) {}
};

template <>
struct sycl::detail::matrix_forms<imitated_warp> {
  template <typename Function>
  static void choose(const Function& with_form) {
    with_form(matrices_in_tiles<imitated_cores>());
  }
};
