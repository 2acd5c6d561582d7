// Decides how arithmetic, maths, sub-group operations and atomics are done for a vector of work-items.
#pragma once

#include "codegen/cpu/lanes/patterns.hpp"

#include <llvm/IR/Instructions.h>

namespace spoke::codegen::cpu {

enum class operation_kind {
  /// LLVM has the same operation for vectors.
  element_wise,
  division,
  /// A call to a library of vector maths.
  maths,
  /// A call to a vectorised copy of a kept function.
  call,
  sub_group,
  /// An atomic update of one address, done once for all the lanes.
  combined_atomic,
  lane_by_lane,
};

/// For any instruction that varies, except a phi, a load, a store or a branch.
operation_kind classify_operation(const llvm::Instruction& source, const pattern_analysis& patterns);

/// The reduction that combines the operands of several updates.
std::optional<llvm::Intrinsic::ID> reduction_for(const llvm::AtomicRMWInst& update);

}  // namespace spoke::codegen::cpu
