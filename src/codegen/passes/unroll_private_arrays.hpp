#pragma once

#include "codegen/core/kernel_module.hpp"

namespace spoke::codegen {

/// Asks LLVM to unroll the short loops that index a private array, so that the array can live in registers.
/// Its own cost model does not see that gain. Assumes rotated loops, and only adds metadata.
void mark_private_array_loops(kernel_module&);

}  // namespace spoke::codegen
