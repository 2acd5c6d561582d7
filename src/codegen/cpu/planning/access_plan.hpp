// Decides how each load and store of a region is done for a vector of work-items.
#pragma once

#include "codegen/cpu/lanes/patterns.hpp"

#include <deque>

namespace spoke::codegen::cpu {

enum class access_kind {
  /// All lanes use one address.
  uniform,
  /// Neighbouring lanes use neighbouring elements, in either direction.
  contiguous,
  /// Neighbouring lanes use neighbouring small structures. Whole vectors are moved, and shuffled.
  interleaved,
  /// Each lane uses several neighbouring elements, anywhere. They move together, and are transposed.
  transposed,
  /// Neighbouring lanes use the elements of an aligned block, in another order: see `butterfly`.
  permuted,
  /// A constant distance apart, too far to be worth shuffling.
  strided,
  scattered,
  /// Atomic, volatile, or of a type that vectors cannot hold.
  lane_by_lane,
};

/// The address `base[position ^ flipped]`, as in FFTs and sorting networks. Only `position` differs between
/// lanes, and it counts up by one.
struct butterfly {
  llvm::Value* base;
  llvm::Value* position;
  llvm::Value* flipped;
  bool is_signed;
};

/// Accesses of one block, of one size, whose addresses differ by constants.
struct access_group {
  struct member {
    llvm::Instruction* access;
    /// In elements, from the lowest address.
    unsigned position;
  };

  /// The kind holds only if the guard of the address does.
  access_kind kind = access_kind::scattered;
  /// By position. Only interleaved and transposed groups have more than one, and their stores have no gaps.
  llvm::SmallVector<member, 4> members;
  /// Where all of them are done: at the first load, or at the last store.
  member leader{};
  /// Only for a permuted access.
  butterfly permutation{};

  unsigned span() const { return members.back().position + 1; }
};

class access_plan {
public:
  /// `is_whole` says that every lane has a work-item.
  access_plan(const pattern_analysis& patterns, processor& cpu, bool is_whole);

  /// Null for anything but a load or a store.
  const access_group* group_of(const llvm::Instruction& access) const { return group_of_.lookup(&access); }

private:
  std::deque<access_group> groups_;
  llvm::DenseMap<const llvm::Instruction*, const access_group*> group_of_;
};

/// Whether the access is an ordinary one, of a type that vectors can hold.
bool fits_vectors(const llvm::Instruction& access);

std::int64_t element_bytes(const llvm::Instruction& access);

/// How many of the lanes' elements fit one register.
unsigned lanes_per_register(const llvm::Instruction& access, unsigned width, const processor& cpu);

inline constexpr std::int64_t cache_line = 64;

/// Unrolls the loops in which each work-item reads along a row of its own, so that their loads form groups.
/// Returns whether it changed the region, which is then no longer structured.
bool unroll_row_loops(llvm::Function& region, processor& cpu);

}  // namespace spoke::codegen::cpu
