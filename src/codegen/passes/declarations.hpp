#pragma once

#include "codegen/kernel_module.hpp"

namespace spoke::codegen {

/// Tells LLVM what the functions that remain after inlining do: builtins get precise attributes, and maths
/// touches no errno and becomes an intrinsic where that is exact. Refuses a function that no target has.
void describe_declarations(kernel_module&);

/// Lets other memory accesses move across relaxed atomics. Assumes that constant arguments are folded.
void relax_atomics(kernel_module&);

}  // namespace spoke::codegen
