// LLVM's instruction selection and register allocation take time that grows with the square of a function's
// length, so a long function is cut into pieces that it calls in turn. Loops that fit a piece stay whole.
#pragma once

#include "codegen/cpu/scalar/processor.hpp"

namespace spoke::codegen::cpu {

/// Leaves a function of ordinary length as it is.
void cut_into_pieces(llvm::Function& function, processor& cpu);

}  // namespace spoke::codegen::cpu
