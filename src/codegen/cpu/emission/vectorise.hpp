// Builds the code that runs a region for several work-items at once, one in each lane.
#pragma once

#include "codegen/cpu/emission/vector_functions.hpp"
#include "codegen/cpu/lanes/patterns.hpp"

#include <llvm/IR/IRBuilder.h>

namespace spoke::codegen::cpu {

struct vector_call {
  /// The region's arguments in lane 0.
  llvm::ArrayRef<llvm::Value*> arguments;
  /// How many lanes have a work-item: at least 1, and perhaps more than there are. Null if all do.
  llvm::Value* count = nullptr;
  /// Where control goes, with nothing changed, if a guard fails. Needed if the patterns abandon.
  llvm::BasicBlock* restart = nullptr;
  /// A flag: whether the launch moves more data than the caches hold. Null for never.
  llvm::Value* streaming = nullptr;
};

/// Appends to the block where `builder` inserts, and leaves it at the end of what it built. Masks and phis
/// are left in variables, for LLVM to promote. Returns how many work-items ran.
llvm::Value* emit_vectorised(llvm::IRBuilderBase& builder, const pattern_analysis& patterns, processor& cpu,
                             vector_functions& callees, const vector_call& call);

/// The same for a kept function, whose arguments are vectors where they vary, and the lanes in `mask`.
/// Returns its results, if it has any.
llvm::Value* emit_vectorised(llvm::IRBuilderBase& builder, const pattern_analysis& patterns, processor& cpu,
                             vector_functions& callees, llvm::ArrayRef<llvm::Value*> arguments,
                             llvm::Value* mask);

}  // namespace spoke::codegen::cpu
