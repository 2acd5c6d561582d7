// The vector forms of arithmetic, maths, sub-group operations and atomics.
#pragma once

#include "codegen/cpu/lane_builder.hpp"

namespace spoke::codegen::cpu {

enum class operation_kind {
  /// LLVM has the same operation for vectors.
  element_wise,
  division,
  /// A call to a library of vector maths.
  maths,
  sub_group,
  /// An atomic update of one address, done once for all the lanes.
  combined_atomic,
  lane_by_lane,
};

/// For any instruction that varies, except a phi, a load, a store or a branch.
operation_kind classify_operation(const llvm::Instruction& source, const shape_analysis& shapes);

/// Returns the result in every lane, or as a scalar if it is uniform.
llvm::Value* emit_operation(lane_builder& lanes, llvm::Instruction& source);

}  // namespace spoke::codegen::cpu
