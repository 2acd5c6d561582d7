// How much a launch moves and computes, for the profiler. Both ends come from one build, so this may change
// freely.
//
// Codegen restates a kernel's integer arithmetic and branches as steps. The runtime works them out for some
// work-items of a launch, each in a random iteration of every loop, and scales up what it finds.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace spoke::format {

/// Each gives a whole number, or is unknown because it depends on data. Unless stated otherwise, `a`, `b` and
/// `c` stand for the results of earlier steps, and a step is unknown if one of them is.
enum class work_operation : std::uint8_t {
  unknown,
  /// The step's `number`.
  constant,
  /// The `a` bytes at the offset `number` of the closure.
  field,
  /// Along the axis `number`.
  global_id,
  global_size,
  local_size,
  sub_group_width,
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
  bit_or,
  bit_xor,
  /// These give -1 for true, as does a signed integer of one bit.
  less,
  equal,
  /// `b` if `a` is true, else `c`. If `a` is unknown, either.
  select,
  /// What is left of the chance `a` after a branch on `b`: all, none, or half if `b` is unknown.
  branch,
  /// How often a loop runs that goes on while a value is negative, or if `number` is 1 while it is not 0.
  /// That value is `a` at first, and then `b`.
  trips,
  /// A random number below `a`.
  iteration,
  /// `a`, or 1 if that is unknown.
  or_one,
};

/// The chance of what always happens.
inline constexpr std::int64_t certain = 1 << 20;

struct work_step {
  work_operation operation = work_operation::unknown;
  std::uint32_t a = 0;
  std::uint32_t b = 0;
  std::uint32_t c = 0;
  std::int64_t number = 0;

  friend auto operator<=>(const work_step&, const work_step&) = default;
  static void fields(auto& self, auto& visit) { visit(self.operation, self.a, self.b, self.c, self.number); }
};

/// How often a work-item runs some code. Each member is a step.
struct frequency {
  /// That one iteration of the loops around it does.
  std::uint32_t chance = 0;
  /// Those iterations, leaving out the loops whose trips are unknown.
  std::uint32_t iterations = 0;
  /// Unknown if any has been left out.
  std::uint32_t all_iterations = 0;

  static void fields(auto& self, auto& visit) { visit(self.chance, self.iterations, self.all_iterations); }
};

struct memory_work {
  frequency runs;
  /// Steps. `base` is a pointer of the closure, or unknown if the pointer came from memory.
  std::uint32_t address = 0;
  std::uint32_t base = 0;
  std::uint32_t bytes = 0;
  bool writes = false;
  /// `file:line`, if known.
  std::string line;

  static void fields(auto& self, auto& visit) {
    visit(self.runs, self.address, self.base, self.bytes, self.writes, self.line);
  }
};

struct arithmetic_work {
  frequency runs;
  std::uint32_t singles = 0;
  std::uint32_t doubles = 0;
  std::string line;

  static void fields(auto& self, auto& visit) { visit(self.runs, self.singles, self.doubles, self.line); }
};

struct work_model {
  /// The first is unknown.
  std::vector<work_step> steps;
  std::vector<memory_work> accesses;
  std::vector<arithmetic_work> arithmetic;
  /// What functions that are not inlined do is left out.
  bool has_calls = false;

  static void fields(auto& self, auto& visit) {
    visit(self.steps, self.accesses, self.arithmetic, self.has_calls);
  }
};

}  // namespace spoke::format
