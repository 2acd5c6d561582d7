// Keeps masks in the form that SSE and AVX2 compute and use: registers of 32-bit elements.
//
// Without mask registers, LLVM packs a vector of flags into narrow elements wherever it passes between blocks
// or spans several registers, and unpacks it for each use. That can double the time of a divergent loop.
#pragma once

#include "codegen/cpu/scalar/processor.hpp"

namespace spoke::codegen::cpu {

/// Must run after instcombine, which would undo it. Leaves dead code behind.
void widen_masks(llvm::Function& function, const processor& cpu);

}  // namespace spoke::codegen::cpu
