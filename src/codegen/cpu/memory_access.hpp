// Loads and stores for a vector of work-items.
#pragma once

#include "codegen/cpu/lane_builder.hpp"

namespace spoke::codegen::cpu {

enum class access_kind {
  /// All lanes use one address.
  uniform,
  /// Neighbouring lanes use neighbouring elements, in either direction.
  contiguous,
  /// Each lane uses a member of its own small structure. Whole vectors are moved, and shuffled.
  interleaved,
  /// A constant distance apart, too far to be worth shuffling.
  strided,
  scattered,
  /// Atomic, volatile, or of a type that vectors cannot hold.
  lane_by_lane,
};

/// How a load or a store is done, provided that the guard of its address holds.
access_kind classify_access(const llvm::Instruction& access, const shape_analysis& shapes,
                            const processor& cpu, bool is_masked);

/// Builds the loads and stores of one block, in order.
class memory_builder {
public:
  /// `streaming` is a flag: whether the launch moves more data than the caches hold.
  memory_builder(lane_builder& lanes, llvm::Value* streaming) : lanes_(lanes), streaming_(streaming) {}

  /// Neither takes an access that is done lane by lane.
  llvm::Value* load(llvm::LoadInst& source);
  void store(llvm::StoreInst& source);

private:
  /// Accesses to members of the same structure, by their distance in elements from the lowest.
  struct member {
    llvm::Instruction* access;
    std::int64_t position;
  };
  /// The span of members that a load shares with its neighbours.
  struct window {
    llvm::Value* start;
    unsigned position;
    unsigned span;
  };

  llvm::SmallVector<member> members_from(llvm::Instruction& first) const;
  llvm::Value* load_contiguous(llvm::LoadInst& source);
  llvm::Value* load_interleaved(llvm::LoadInst& source);
  llvm::Value* gather(llvm::LoadInst& source);
  void store_last_lane(llvm::StoreInst& source);
  void store_contiguous(llvm::StoreInst& source);
  bool store_interleaved(llvm::StoreInst& source);
  void scatter(llvm::StoreInst& source);

  lane_builder& lanes_;
  llvm::Value* streaming_;
  llvm::DenseMap<const llvm::Instruction*, window> windows_;
  /// Stores that together fill a structure wait for the last of them.
  llvm::DenseMap<const llvm::Instruction*, llvm::SmallVector<member>> store_groups_;
};

/// Whether the store writes a whole array that the region does not read, and so could bypass the caches.
bool can_stream(const llvm::StoreInst& store, const shape_analysis& shapes);

}  // namespace spoke::codegen::cpu
