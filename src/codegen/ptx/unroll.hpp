#pragma once

#include "codegen/core/kernel_module.hpp"

namespace spoke::codegen::ptx {

/// Tells LLVM that every loop ends, from which it can count more of them.
void assume_progress(kernel_module&);

/// Unrolls inner loops. A GPU issues in order, so a thread has several loads in flight only if they are in
/// one iteration, and a loop's counting competes with its work. LLVM's own limits suit CPUs.
void unroll_loops(kernel_module&, llvm::TargetMachine&);

}  // namespace spoke::codegen::ptx
