// Makes every floating-point result independent of the optimisation that follows, so that all variants of a
// kernel give the same bits.
#pragma once

#include "codegen/core/kernel_module.hpp"

#include <llvm/IR/IRBuilder.h>

namespace spoke::codegen {

/// What a device's arithmetic offers.
struct arithmetic {
  bool fuses = true;
  bool fuses_halves = true;
  /// Its minimum and maximum take -0 to be less than 0, as LLVM does when it folds them.
  bool orders_zeros = true;
  /// Its native functions are rougher and faster than the ordinary ones.
  bool has_rough_functions = false;
};

/// Turns the operations that heed the host's floating-point mode into ordinary ones. Kernels have one mode.
void relax_strict_operations(kernel_module&);

/// Takes each liberty that the source allows, and withdraws the permission. What is left either has one right
/// result, or is a call of a settled function: one that LLVM knows nothing of, and that a target must compute
/// in one way for every argument, constants too. Assumes scalar code, and that no promise has been applied.
void settle_floating_point(kernel_module&, const arithmetic&);

/// `name` is C's for the `double` form, or `rsqrt`, `sinpi` or `cospi`. The arguments are all `float` or all
/// `double`.
llvm::Value* call_settled(llvm::IRBuilderBase&, llvm::StringRef name, llvm::ArrayRef<llvm::Value*> arguments);

/// The name that `call_settled` was given, or empty for any other instruction.
llvm::StringRef settled_function_of(const llvm::Instruction&);

/// C's name for the `double` form of what an instruction computes, or empty if it needs no maths library.
/// Beside C's there are `rsqrt`, `sinpi` and `cospi`; `lrint` and `lround` go by their `ll` names.
llvm::StringRef library_function_of(const llvm::Instruction&);

}  // namespace spoke::codegen
