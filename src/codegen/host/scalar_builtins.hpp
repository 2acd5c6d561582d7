// Lowers the builtins whose meaning on a CPU does not depend on how work-items are scheduled.
#pragma once

namespace llvm {
class Function;
}

namespace spoke::codegen::host {

/// Replaces __spoke_atomic*, __spoke_compare_exchange* and __spoke_fence with LLVM's atomic instructions.
/// A work-group runs on one thread, so a fence that is no wider than the group only restrains the compiler.
void lower_atomics(llvm::Function& function);

/// Replaces __spoke_native and __spoke_rsqrt* with LLVM's intrinsics, and __spoke_sinpi* and __spoke_cospi*
/// with an exact reduction and a call to Sleef_{sinpi,cospi}[f]_u05, which is marked as free of effects.
void lower_maths(llvm::Function& function);

}  // namespace spoke::codegen::host
