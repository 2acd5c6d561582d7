// Decides which functions stay functions. Inlining is the rule, since it lets every later pass see the whole
// kernel. The exceptions are recursion, `noinline`, and copies that would swell the kernel.
#pragma once

#include "codegen/core/functions.hpp"
#include "codegen/core/kernel_module.hpp"

namespace spoke::codegen {

/// Marks the recursive ones among them, and refuses recursion that the target cannot run.
function_set choose_kept_functions(kernel_module&);

}  // namespace spoke::codegen
