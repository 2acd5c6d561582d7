// Broadcasts, votes, reductions and scans over a sub-group or a work-group, for any trivially copyable type.
//
// Every work-item of the group must make the same call. An `op` takes two values and returns one; it must be
// associative and, for a reduction, commutative. No identity is needed, and the order of operations depends
// only on the group's shape.
#pragma once

#include <spoke/builtins.hpp>
#include <spoke/position.hpp>

#include <cstddef>
#include <cstdint>
#include <new>
#include <type_traits>

namespace spoke {

/// The `x` of another lane in the caller's sub-group.
template <typename T>
T shuffle(T x, unsigned from_lane) noexcept {
  using word = std::conditional_t<sizeof(T) % 8 == 0, std::uint64_t, std::uint32_t>;
  word words[(sizeof(T) + sizeof(word) - 1) / sizeof(word)] = {};
  __builtin_memcpy(words, __builtin_addressof(x), sizeof(T));
#pragma unroll
  for (word& bits : words) {
    if constexpr (sizeof(word) == 8)
      bits = __spoke_shuffle64(bits, from_lane);
    else
      bits = __spoke_shuffle32(bits, from_lane);
  }
  __builtin_memcpy(static_cast<void*>(__builtin_addressof(x)), words, sizeof(T));
  return x;
}

template <typename T>
struct scan_result {
  T inclusive;
  /// Unspecified in the first work-item.
  T exclusive;
  T total;
};

struct sub_group_collectives {
  static unsigned rank() noexcept { return __spoke_sub_group_lane(); }
  static unsigned size() noexcept { return lane_count(); }
  static void barrier() noexcept { __spoke_sub_group_barrier(scope::sub_group); }

  template <typename T>
  static T broadcast(const T& x, unsigned from_rank) noexcept {
    return spoke::shuffle(x, from_rank);
  }

  static bool any(bool vote) noexcept { return spoke::ballot(vote) != 0; }

  /// Lane 0 gets the combination of the first `count` lanes. So does every lane if `count` is the width.
  template <typename T, typename Op>
  static T reduce_to_leader(T x, const Op& op, unsigned count) {
    // The bound is a literal so that the loop is unrolled before a target chooses the width.
#pragma unroll
    for (unsigned distance = 1; distance < max_sub_group_width; distance *= 2) {
      if (distance >= __spoke_sub_group_width()) continue;
      const T other = spoke::shuffle(x, rank() ^ distance);
      if (count == __spoke_sub_group_width() || (rank() | distance) < count) x = op(x, other);
    }
    return x;
  }

  /// Combines the values of the first `count` work-items, where 0 < count <= size().
  template <typename T, typename Op>
  static T reduce(const T& x, const Op& op, unsigned count = size()) {
    const T result = reduce_to_leader(x, op, count);
    // Lanes combine in different orders, which could break a tie between two structures in different ways.
    if (std::is_arithmetic_v<T> && count == __spoke_sub_group_width()) return result;
    return spoke::shuffle(result, 0);
  }

  template <typename T, typename Op>
  static T inclusive_scan(T x, const Op& op) {
#pragma unroll
    for (unsigned distance = 1; distance < max_sub_group_width; distance *= 2) {
      if (distance >= __spoke_sub_group_width()) continue;
      const T earlier = from_earlier_lane(x, distance);
      if (rank() >= distance) x = op(earlier, x);
    }
    return x;
  }

  template <typename T, typename Op>
  static scan_result<T> scan(const T& x, const Op& op) {
    const T inclusive = inclusive_scan(x, op);
    return {inclusive, from_earlier_lane(inclusive, 1), spoke::shuffle(inclusive, size() - 1)};
  }

  /// Unspecified in the first `distance` lanes.
  template <typename T>
  static T from_earlier_lane(const T& x, unsigned distance) noexcept {
    return spoke::shuffle(x, (rank() - distance) & (__spoke_sub_group_width() - 1));
  }
};

/// Sub-groups work alone, then meet in local memory. Each meeting has two barriers: the inbox is written
/// before the first and read between them, and the outbox is written between them and read after the second.
/// So one call may follow another at once, although all calls for a type share their memory.
class work_group_collectives {
  using lanes = sub_group_collectives;

public:
  static unsigned rank() noexcept { return static_cast<unsigned>(local_rank()); }
  static unsigned size() noexcept { return local_count(); }
  static void barrier() noexcept { __spoke_group_barrier(scope::work_group); }

  template <typename T>
  static T broadcast(const T& x, unsigned from_rank) noexcept {
    if (rank() == from_rank) ::new (static_cast<void*>(inbox<T>())) T(x);
    barrier();
    const T result = *inbox<T>();
    barrier();
    return result;
  }

  static bool any(bool vote) noexcept {
    const auto either = [](lane_bits a, lane_bits b) { return a | b; };
    return reduce_leaders(ballot(vote), either, sub_group_count()) != 0;
  }

  template <typename T, typename Op>
  static T reduce(const T& x, const Op& op) {
    return reduce_leaders(lanes::reduce_to_leader(x, op, lane_count()), op, sub_group_count());
  }

  /// Combines the values of the first `count` work-items, where 0 < count <= size().
  template <typename T, typename Op>
  static T reduce(const T& x, const Op& op, unsigned count) {
    const unsigned width = __spoke_sub_group_width();
    const unsigned in_sub_group = at_most(count - at_most(__spoke_sub_group_id() * width, count), width);
    return reduce_leaders(lanes::reduce_to_leader(x, op, in_sub_group), op, (count + width - 1) / width);
  }

  template <typename T, typename Op>
  static scan_result<T> scan(const T& x, const Op& op) {
    const unsigned sub_group = __spoke_sub_group_id();
    const T inclusive = lanes::inclusive_scan(x, op);
    const T exclusive = lanes::from_earlier_lane(inclusive, 1);
    T before = x;
    T total = x;
    unsigned first = 0;
    do {
      const unsigned count = at_most(sub_group_count() - first, slots<T>);
      if (lanes::rank() == lane_count() - 1 && sub_group - first < count)
        inbox<T>()[sub_group - first] = inclusive;
      barrier();
      if (sub_group == 0) scan_inbox(total, first != 0, count, op);
      barrier();
      if (sub_group - 1 - first < count) before = outbox<T>()[sub_group - 1 - first];
      total = outbox<T>()[count - 1];
    } while ((first += slots<T>) < sub_group_count());
    if (sub_group == 0) return {inclusive, exclusive, total};
    return {op(before, inclusive), lanes::rank() == 0 ? before : op(before, exclusive), total};
  }

private:
  /// How many sub-groups meet at once. 32 serves the largest group of a GPU; narrower sub-groups, and types
  /// that would take too much local memory, meet in several rounds.
  template <typename T>
  static constexpr unsigned slots = sizeof(T) <= 32     ? 32
                                    : sizeof(T) <= 1024 ? 1024 / sizeof(T)
                                                        : 1;

  template <typename T>
  static T* inbox() noexcept {
    SPOKE_LOCAL alignas(T) static unsigned char bytes[slots<T> * sizeof(T)];
    return reinterpret_cast<T*>(bytes);
  }
  template <typename T>
  static T* outbox() noexcept {
    SPOKE_LOCAL alignas(T) static unsigned char bytes[slots<T> * sizeof(T)];
    return reinterpret_cast<T*>(bytes);
  }

  /// Combines the values in lane 0 of the first `sub_groups` sub-groups.
  template <typename T, typename Op>
  static T reduce_leaders(const T& x, const Op& op, unsigned sub_groups) {
    const unsigned width = __spoke_sub_group_width();
    const unsigned sub_group = __spoke_sub_group_id();
    const unsigned lane = lanes::rank();
    unsigned first = 0;
    do {
      const unsigned count = at_most(sub_groups - first, slots<T>);
      if (lane == 0 && sub_group - first < count) inbox<T>()[sub_group - first] = x;
      barrier();
      if (sub_group == 0) {
        T sum = inbox<T>()[lane < count ? lane : 0];
        for (unsigned base = width; base < count; base += width)
          if (base + lane < count) sum = op(sum, inbox<T>()[base + lane]);
        sum = lanes::reduce_to_leader(sum, op, at_most(count, width));
        if (lane == 0) *outbox<T>() = first == 0 ? sum : op(*outbox<T>(), sum);
      }
      barrier();
    } while ((first += slots<T>) < sub_groups);
    return *outbox<T>();
  }

  /// One sub-group writes the inclusive scan of the inbox to the outbox.
  template <typename T, typename Op>
  static void scan_inbox(T carry, bool has_carry, unsigned count, const Op& op) {
    const unsigned width = __spoke_sub_group_width();
    for (unsigned base = 0; base < count; base += width) {
      const unsigned slot = base + lanes::rank();
      T prefix = lanes::inclusive_scan(inbox<T>()[slot < count ? slot : 0], op);
      if (has_carry || base != 0) prefix = op(carry, prefix);
      if (slot < count) outbox<T>()[slot] = prefix;
      carry = spoke::shuffle(prefix, width - 1);
    }
  }
};

}  // namespace spoke
