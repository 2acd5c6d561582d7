// The vector forms of arithmetic, maths, sub-group operations and atomics.
#pragma once

#include "codegen/cpu/lanes/lane_builder.hpp"

namespace spoke::codegen::cpu {

/// Returns the result in every lane, or as a scalar if it is uniform.
llvm::Value* emit_operation(lane_builder& lanes, llvm::Instruction& source);

}  // namespace spoke::codegen::cpu
