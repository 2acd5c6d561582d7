// A region is what one work-item runs between two barriers: a scalar function with the parameters below. A
// kernel without barriers is one region. The analyses also take kept functions, with their own parameters.
#pragma once

#include <llvm/IR/Function.h>

#include <vector>

namespace llvm {
class Loop;
class LoopInfo;
}  // namespace llvm

namespace spoke::codegen::cpu {

enum class parameter : unsigned {
  // Pointers.
  closure,
  launch,
  static_local,
  dynamic_local,
  /// What each work-item keeps across barriers.
  context,
  /// What the whole group keeps across barriers: as the region found it, and as the next one will.
  state_in,
  state_out,

  // 64-bit integers.
  /// The work-item's position, by axis: see item_space.
  x,
  y,
  z,
  group_x,
  group_y,
  group_z,
  /// The work-item's place in the order in which its group is walked.
  slot,
  sub_group,
  lane,
  /// The work-item's place among those that run in step, and their number. Scalar code has 0 and 1.
  vector_lane,
  vector_width,
};

inline constexpr unsigned parameter_count = static_cast<unsigned>(parameter::vector_width) + 1;

constexpr unsigned index_of(parameter which, unsigned axis = 0) {
  return static_cast<unsigned>(which) + axis;
}

inline llvm::Argument* argument(const llvm::Function& region, parameter which, unsigned axis = 0) {
  return region.getArg(index_of(which, axis));
}

/// The state starts with the 32-bit number of the region to run next. No barrier leads to the first region,
/// so its number, 0, means that the group has finished.
inline constexpr unsigned group_finished = 0;

/// The next 32 bits start each region as 0, and any work-item may set them.
inline constexpr unsigned vote_offset = 4;

struct region {
  llvm::Function* body = nullptr;
  /// The regions that start at the barriers where this one may end.
  std::vector<unsigned> successors;
};

/// Where a pointer may point.
enum class memory_kind {
  /// One work-item's variables.
  stack,
  /// Local memory or the context. Only the thread that runs the group touches these.
  arena,
  anywhere,
};

memory_kind memory_behind(const llvm::Value* pointer);

/// Whether this loads what cannot change while a region runs, from an address that is always valid.
bool loads_launch_constant(const llvm::Value& value);

/// Whether a region that has run this instruction can no longer be abandoned and started again.
bool changes_memory(const llvm::Instruction& instruction);

/// Whether work-items of one sub-group meet at this instruction, and so must be the lanes of one vector.
bool joins_lanes(const llvm::Instruction& instruction);

inline constexpr llvm::StringLiteral rows_part_symbol = "spoke.rows_part";

/// Whether this takes a flag which, if any lane sets it, abandons a region whose rows are in step.
bool tests_rows_part(const llvm::Instruction& instruction);

/// Whether the loop may be waiting for a lock: it repeats an atomic exchange, or what it hears from others
/// decides when it ends.
bool may_spin(const llvm::Loop& loop);
bool may_spin(const llvm::LoopInfo& loops);

}  // namespace spoke::codegen::cpu
