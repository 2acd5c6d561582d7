// Lowers the builtins whose meaning on a CPU does not depend on how work-items are scheduled.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace spoke::codegen::host {

/// Replaces __spoke_atomic*, __spoke_compare_exchange* and __spoke_fence with LLVM's atomic instructions.
/// A work-group runs on one thread, so a fence that is no wider than the group only restrains the compiler.
void lower_atomics(llvm::Function& function);

/// Builds a call of a maths function, named as for `call_settled`.
using library_caller = llvm::function_ref<llvm::Value*(llvm::IRBuilderBase&, llvm::StringRef name,
                                                       llvm::ArrayRef<llvm::Value*>)>;

/// Calls a function of one argument in the C library, or in SLEEF if that lacks it.
llvm::Value* call_scalar_library(llvm::IRBuilderBase&, llvm::StringRef name, llvm::ArrayRef<llvm::Value*>);

/// Replaces __spoke_native, __spoke_rsqrt*, __spoke_sinpi* and __spoke_cospi*.
void lower_maths(llvm::Function& function, library_caller library);

}  // namespace spoke::codegen::host
