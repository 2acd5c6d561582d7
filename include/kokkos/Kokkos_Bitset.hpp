// Bitset: bits that threads set and clear atomically.
#pragma once

#include <kokkos/Kokkos_Core.hpp>

namespace Kokkos {

template <class Space = DefaultExecutionSpace>
class Bitset {
public:
  using execution_space = typename Space::execution_space;
  using size_type = unsigned;

  static constexpr unsigned BIT_SCAN_REVERSE = 1;
  static constexpr unsigned MOVE_HINT_BACKWARD = 2;
  static constexpr unsigned BIT_SCAN_FORWARD_MOVE_HINT_FORWARD = 0;
  static constexpr unsigned BIT_SCAN_REVERSE_MOVE_HINT_FORWARD = BIT_SCAN_REVERSE;
  static constexpr unsigned BIT_SCAN_FORWARD_MOVE_HINT_BACKWARD = MOVE_HINT_BACKWARD;
  static constexpr unsigned BIT_SCAN_REVERSE_MOVE_HINT_BACKWARD = BIT_SCAN_REVERSE | MOVE_HINT_BACKWARD;

  Bitset() = default;
  Bitset(unsigned size) : Bitset(view_alloc("Bitset"), size) {}
  template <class... Options>
  Bitset(const Impl::ViewCtorProp<Options...>& options, unsigned size)
      : size_(size), words_(options, (std::size_t{size} + word_bits - 1) / word_bits) {}

  unsigned size() const { return size_; }
  bool is_allocated() const { return words_.is_allocated(); }

  // For the host.
  void set() { deep_copy(words_, ~0U); }
  void reset() { deep_copy(words_, 0U); }
  void clear() { reset(); }
  unsigned count() const {
    unsigned total = 0;
    parallel_reduce(
        "Kokkos::Bitset::count", RangePolicy<execution_space>(0, words_.size()),
        [*this](unsigned w, unsigned& sum) { sum += popcount(words_(w) & bits_in(w)); }, total);
    return total;
  }

  // For kernels. `set` and `reset` return whether this call changed the bit.
  bool set(unsigned i) const {
    return i < size_ && (atomic_fetch_or(&words_(i / word_bits), mask(i)) & mask(i)) == 0;
  }
  bool reset(unsigned i) const {
    return i < size_ && (atomic_fetch_and(&words_(i / word_bits), ~mask(i)) & mask(i)) != 0;
  }
  bool test(unsigned i) const { return i < size_ && (atomic_load(&words_(i / word_bits)) & mask(i)) != 0; }

  unsigned max_hint() const { return words_.extent(0); }
  /// Looks in the hint's word. If nothing is found there, the second part is the hint to try next.
  pair<bool, unsigned> find_any_set_near(unsigned hint, unsigned direction = 0) const {
    return find_near(hint, 0, direction);
  }
  pair<bool, unsigned> find_any_unset_near(unsigned hint, unsigned direction = 0) const {
    return find_near(hint, ~0U, direction);
  }

  const auto& impl_words() const { return words_; }

private:
  static constexpr unsigned word_bits = 32;

  static unsigned mask(unsigned i) { return 1U << i % word_bits; }
  unsigned bits_in(unsigned word) const { return word == size_ / word_bits ? mask(size_) - 1 : ~0U; }

  pair<bool, unsigned> find_near(unsigned hint, unsigned flip, unsigned direction) const {
    const unsigned word = hint / word_bits < max_hint() ? hint / word_bits : 0;
    const unsigned offset = hint % word_bits;
    const unsigned candidates = (atomic_load(&words_(word)) ^ flip) & bits_in(word);
    if (candidates == 0) {
      const unsigned before = (word == 0 ? max_hint() : word) - 1;
      const unsigned after = word + 1 == max_hint() ? 0 : word + 1;
      return {false, ((direction & MOVE_HINT_BACKWARD) != 0 ? before : after) * word_bits + offset};
    }
    const unsigned bit = (direction & BIT_SCAN_REVERSE) != 0
                             ? offset - countl_zero(rotr(candidates, offset + 1))
                             : offset + countr_zero(rotr(candidates, offset));
    return {true, word * word_bits + bit % word_bits};
  }

  unsigned size_ = 0;
  View<unsigned*, Space> words_;
};

template <class Space = DefaultExecutionSpace>
class ConstBitset : Bitset<Space> {
public:
  ConstBitset() = default;
  ConstBitset(const Bitset<Space>& bits) : Bitset<Space>(bits) {}

  using Bitset<Space>::count;
  using Bitset<Space>::impl_words;
  using Bitset<Space>::size;
  using Bitset<Space>::test;
};

template <class To, class From>
void deep_copy(Bitset<To>& to, const From& from) {
  deep_copy(to.impl_words(), from.impl_words());
}

}  // namespace Kokkos
