// The rounds of LLVM's own passes. They leave out what would hide work-items' structure from a target:
// vectorisers, partial unrolling, jump threading, loop idioms, and reassociation, which drops no-wrap flags.
#pragma once

#include "codegen/core/kernel_module.hpp"

namespace spoke::codegen {

/// Removes what abstraction and the host's ABI left behind. Leaves variables in registers, vectors as scalars
/// and short loops unrolled, so that closure fields and axes are at constant places.
void clean_up(kernel_module&);

/// Optimises scalar code. A target may run it again after it has turned builtins into constants.
void optimise(kernel_module&);

}  // namespace spoke::codegen
