// Which addresses a launch can touch through each pointer of its closure.
//
// Where a pointer points says nothing about that: programs keep an array as `base - lower_bound`, or reach
// one array from another. So codegen restates the kernel's address arithmetic as steps on intervals, and the
// runtime works them out from a launch's arguments.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace spoke::format {

/// Each gives an interval of whole numbers, which never wrap. Unless stated otherwise, `a`, `b` and `c` stand
/// for the results of earlier steps. Ahead-of-time code stores these values, so add new ones at the end.
enum class bound_operation : std::uint8_t {
  /// The step's `number`.
  constant,
  /// The signed integer of `a` bytes at the offset `number` of the closure.
  field,
  /// Along the axis `number`.
  global_size,
  local_size,
  sub_group_width,
  anything,
  /// What `a` becomes in an integer of `number` bits.
  as_signed,
  as_unsigned,
  add,
  subtract,
  multiply,
  divide,
  remainder,
  shift_left,
  shift_right,
  bit_and,
  /// Inclusive or exclusive.
  bit_or,
  minimum,
  maximum,
  /// Covers both `a` and `b`.
  either,
  /// Only what `a` and `b` have in common.
  both,
  // What is left of `a` if it compares so with some value of `b`.
  at_most,
  at_least,
  unequal,
  /// `b` is `a` plus some constant, unless it fills `number` bits. What is left of `a` if `b` shrinks to `c`.
  shrink_with,
  /// A signed counter of `number` bits that starts at `a` and moves by `b`, but only ever to a value in `c`.
  count,
  /// A work-item's position along the axis `number`.
  global_id,
  local_id,
  group_id,
};

struct bound_step {
  bound_operation operation = bound_operation::anything;
  std::uint32_t a = 0;
  std::uint32_t b = 0;
  std::uint32_t c = 0;
  std::int64_t number = 0;

  friend auto operator<=>(const bound_step&, const bound_step&) = default;
  static void fields(auto& self, auto& visit) { visit(self.operation, self.a, self.b, self.c, self.number); }
};

/// Both ends are included. It is empty if `least` is greater than `most`.
struct interval {
  __int128 least = 0;
  __int128 most = 0;

  bool is_empty() const { return least > most; }
};

/// An integer of the closure that stands for all the values in an interval.
struct loose_field {
  std::uint32_t offset;
  std::uint32_t bytes;
  interval values;
};

/// What the steps start from.
struct launch_arguments {
  std::span<const std::byte> closure;
  std::span<const std::size_t, 3> global_size;
  std::span<const std::size_t, 3> local_size;
  std::uint32_t sub_group_width;
  std::span<const loose_field> loose = {};
};

/// For a step that takes the results of others.
interval combine(const bound_step& step, interval a, interval b, interval c = {});

struct footprint {
  std::vector<bound_step> steps;
  /// For each of kernel_facts::pointers, the step that gives the addresses. Empty if nothing is known.
  std::vector<std::uint32_t> results;

  /// What each step gives.
  std::vector<interval> bounds(const launch_arguments& launch) const;
  /// In the order of `results`.
  std::vector<interval> addresses(const launch_arguments& launch) const;

  static void fields(auto& self, auto& visit) { visit(self.steps, self.results); }
};

}  // namespace spoke::format
