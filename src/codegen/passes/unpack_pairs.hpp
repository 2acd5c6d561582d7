#pragma once

#include "codegen/core/kernel_module.hpp"

namespace spoke::codegen {

/// The x86-64 ABI passes a struct of two 32-bit members as one 64-bit integer. LLVM undoes that after
/// inlining, except where the integer meets a phi or a select. This splits those in two, and leaves the
/// packing and unpacking around them for instcombine to cancel.
void unpack_pairs(kernel_module&);

}  // namespace spoke::codegen
