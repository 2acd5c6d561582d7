// A radix sort of numbers, a byte at a time from the lowest: compiled code for the host, and kernels for a
// GPU.
#pragma once

#include <kokkos/Kokkos_Core.hpp>

namespace Kokkos::Impl {

template <class T>
inline constexpr bool has_radix_order = std::is_arithmetic_v<T> && is_word<T>;

/// Turns a number's bits into an unsigned integer with the same order, and back.
template <class Word>
struct RadixOrder {
  static constexpr Word top = Word{1} << (8 * sizeof(Word) - 1);

  Word always_flipped;
  Word flipped_if_negative;

  template <class T>
  static constexpr RadixOrder of() {
    return {std::is_signed_v<T> ? top : 0, std::is_floating_point_v<T> ? top - 1 : 0};
  }
  constexpr Word encode(Word bits) const {
    return bits ^ always_flipped ^ (bits >= top ? flipped_if_negative : 0);
  }
  constexpr Word decode(Word key) const {
    return key ^ always_flipped ^ (key < top ? flipped_if_negative : 0);
  }
};

inline constexpr unsigned radix_bits = 8;
inline constexpr unsigned radix = 1 << radix_bits;

// On the host's threads.
SPOKE_API void radix_sort(std::uint32_t* data, std::size_t count, RadixOrder<std::uint32_t> order);
SPOKE_API void radix_sort(std::uint64_t* data, std::size_t count, RadixOrder<std::uint64_t> order);

/// One pass, in which each work-group has a stretch of the input. `count` notes how often each digit comes in
/// it. After a scan of those counts, `scatter` moves each number to its place.
template <class T>
struct RadixPass {
  using Word = spoke::atomic_word<T>;
  using Lanes = spoke::sub_group_collectives;
  using Group = spoke::work_group_collectives;

  static constexpr unsigned sub_groups = 8;
  static constexpr unsigned keys_per_item = 64 / sizeof(T);
  static constexpr auto order = RadixOrder<Word>::template of<T>();

  const Word* from;
  Word* to;
  /// By digit, then by group.
  unsigned* places;
  unsigned size;
  unsigned stretch;
  unsigned shift;

  void count() const {
    SPOKE_LOCAL static unsigned counts[radix];
    for_each_digit([&](unsigned digit) { counts[digit] = 0; });
    Group::barrier();
    for (unsigned tile = first(); tile < end(); tile += tile_size()) {
      Word keys[keys_per_item];
      load(keys, tile);
#pragma unroll
      for (unsigned k = 0; k < keys_per_item; ++k) {
        if (position(k) < end() - tile)
          spoke::atomic_apply<spoke::atomic_op::add>(&counts[digit_of(keys[k])], 1U, spoke::order::relaxed,
                                                     spoke::scope::work_group);
      }
    }
    Group::barrier();
    for_each_digit([&](unsigned digit) { place_of(digit) = counts[digit]; });
  }

  /// Sorts each tile in local memory first, so that numbers with the same digit are written side by side.
  void scatter() const {
    SPOKE_LOCAL static Word sorted[sub_groups * spoke::max_sub_group_width * keys_per_item];
    SPOKE_LOCAL static Tally tally;
    for_each_digit([&](unsigned digit) { tally.next_place[digit] = place_of(digit); });
    for (unsigned tile = first(); tile < end(); tile += tile_size()) {
      unsigned* const own = tally.in_tile[__spoke_sub_group_id()];
      Word keys[keys_per_item];
      unsigned ranks[keys_per_item];
      load(keys, tile);
      for (unsigned digit = Lanes::rank(); digit < radix; digit += __spoke_sub_group_width()) own[digit] = 0;
#pragma unroll
      for (unsigned k = 0; k < keys_per_item; ++k) ranks[k] = rank_in_sub_group(digit_of(keys[k]), own);
      Group::barrier();
      tally.lay_out();
      Group::barrier();
#pragma unroll
      for (unsigned k = 0; k < keys_per_item; ++k) sorted[own[digit_of(keys[k])] + ranks[k]] = keys[k];
      Group::barrier();
#pragma unroll
      for (unsigned k = 0; k < keys_per_item; ++k) {
        const unsigned i = k * Group::size() + Group::rank();
        if (i < end() - tile) to[tally.tile_to_output[digit_of(sorted[i])] + i] = order.decode(sorted[i]);
      }
    }
  }

private:
  /// Each array is by digit.
  struct Tally {
    /// How many each sub-group has; after `lay_out`, where they start in the sorted tile.
    unsigned in_tile[sub_groups][radix];
    unsigned next_place[radix];
    unsigned tile_to_output[radix];

    void lay_out() {
      unsigned earlier_digits = 0;
      for_each_digit([&](unsigned digit) {
        unsigned total = 0;
        for (const auto& counts : in_tile) total += counts[digit];
        const spoke::scan_result<unsigned> sums = Group::scan(total, Plus());
        unsigned start = std::exchange(earlier_digits, earlier_digits + sums.total) + sums.inclusive - total;
        tile_to_output[digit] = next_place[digit] - start;
        next_place[digit] += total;
        for (auto& counts : in_tile) start += std::exchange(counts[digit], start);
      });
    }
  };

  template <class Visit>
  static void for_each_digit(const Visit& visit) {
    for (unsigned base = 0; base < radix; base += Group::size()) visit(base + Group::rank());
  }

  static unsigned tile_size() { return Group::size() * keys_per_item; }
  static unsigned position(unsigned k) {
    return (__spoke_sub_group_id() * keys_per_item + k) * __spoke_sub_group_width() + Lanes::rank();
  }
  unsigned first() const { return __spoke_group_id(0) * stretch; }
  unsigned end() const { return spoke::at_most(first() + stretch, size); }
  unsigned digit_of(Word key) const { return static_cast<unsigned>(key >> shift) % radix; }
  unsigned& place_of(unsigned digit) const {
    return places[digit * __spoke_group_count(0) + __spoke_group_id(0)];
  }

  /// What fills up the last tile sorts to its end.
  void load(Word* keys, unsigned tile) const {
#pragma unroll
    for (unsigned k = 0; k < keys_per_item; ++k)
      keys[k] = position(k) < end() - tile ? order.encode(from[tile + position(k)]) : ~Word{0};
  }

  /// How many of the sub-group's earlier keys have this digit.
  static unsigned rank_in_sub_group(unsigned digit, unsigned* counts) {
    spoke::lane_bits alike = spoke::ballot(true);
#pragma unroll
    for (unsigned bit = 1; bit < radix; bit *= 2) {
      const bool is_set = (digit & bit) != 0;
      alike &= spoke::ballot(is_set) ^ (is_set ? 0 : ~spoke::lane_bits{});
    }
    const unsigned lower = popcount(alike & ((spoke::lane_bits{1} << Lanes::rank()) - 1));
    Lanes::barrier();
    const unsigned earlier = counts[digit];
    Lanes::barrier();
    if (lower == 0) counts[digit] = earlier + popcount(alike);
    return earlier + lower;
  }
};

/// `count` is below 2^31.
template <class T>
void radix_sort(const SYCL& space, T* data, std::size_t count) {
  using Pass = RadixPass<T>;
  using Word = typename Pass::Word;
  spoke::launch_shape shape;
  shape.local[0] = Pass::sub_groups * sub_group_width(space.impl_instance());
  const std::size_t tile = shape.local[0] * Pass::keys_per_item;
  const std::size_t most_groups = concurrency_of(space.impl_instance()) / shape.local[0];
  const std::size_t stretch = (count / tile / most_groups + 1) * tile;
  const std::size_t groups = (count + stretch - 1) / stretch;
  shape.global[0] = groups * shape.local[0];

  const View<Word*> spare(view_alloc(space, WithoutInitializing, "Kokkos::sort spare"), count);
  const View<unsigned*> places(view_alloc(space, WithoutInitializing, "Kokkos::sort places"), radix * groups);
  Word* from = reinterpret_cast<Word*>(data);
  Word* to = spare.data();
  for (unsigned shift = 0; shift < 8 * sizeof(T); shift += radix_bits, std::swap(from, to)) {
    const Pass pass{from, to, places.data(), static_cast<unsigned>(count), static_cast<unsigned>(stretch),
                    shift};
    const auto run = [&](const char* label, const auto& kernel) {
      const spoke::tools::kernel_scope reported(spoke::tools::pattern::parallel_for, label,
                                                space.impl_tool_id());
      device::launch<spoke::kernel_kind::nd_range, std::decay_t<decltype(kernel)>>(space, kernel, shape);
    };
    run("Kokkos::sort: count digits", [pass] { pass.count(); });
    parallel_scan("Kokkos::sort: find places", RangePolicy<SYCL>(space, 0, places.size()),
                  [places = pass.places](std::size_t i, unsigned& sum, bool is_final) {
                    const unsigned own = places[i];
                    if (is_final) places[i] = sum;
                    sum += own;
                  });
    run("Kokkos::sort: scatter", [pass] { pass.scatter(); });
  }
}

}  // namespace Kokkos::Impl
