// The settled maths functions. Each gives the same bits in scalar code and in a vector of any width, whatever
// the other lanes hold.
#pragma once

#include "codegen/cpu/lanes/lane_builder.hpp"

namespace spoke::codegen::cpu {

bool has_vector_maths(const llvm::Instruction& source);

llvm::Value* emit_vector_maths(lane_builder& lanes, llvm::Instruction& source);

/// Calls a settled function, unless the processor has nothing better for it than exact operations.
llvm::Value* call_maths(llvm::IRBuilderBase& builder, const processor& cpu, llvm::StringRef name,
                        llvm::ArrayRef<llvm::Value*> arguments);

/// Lowers the calls that are left: those of scalar code, and those whose arguments are the same in all lanes.
/// Returns whether there were any.
bool lower_scalar_maths(llvm::Function& function, const processor& cpu);

}  // namespace spoke::codegen::cpu
