// Calls to the C maths library, for a vector of work-items.
#pragma once

#include "codegen/cpu/lane_builder.hpp"

namespace spoke::codegen::cpu {

bool has_vector_maths(const llvm::Instruction& source);

llvm::Value* emit_vector_maths(lane_builder& lanes, llvm::Instruction& source);

}  // namespace spoke::codegen::cpu
