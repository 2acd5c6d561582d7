// Calls to the C maths library, for a vector of work-items.
#pragma once

#include "codegen/cpu/lane_builder.hpp"

namespace spoke::codegen::cpu {

bool has_vector_maths(const llvm::Instruction& source);

llvm::Value* emit_vector_maths(lane_builder& lanes, llvm::Instruction& source);

/// Whether this is a reciprocal square root that need not be rounded correctly, and the processor has a close
/// estimate of it. Refining that is three times as fast as a root and a division.
bool is_estimable_root(const llvm::Instruction& source, const shape_analysis& shapes, const processor& cpu);

llvm::Value* emit_estimated_root(lane_builder& lanes, llvm::Instruction& source);

}  // namespace spoke::codegen::cpu
