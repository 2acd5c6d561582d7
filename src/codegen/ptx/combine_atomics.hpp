#pragma once

#include "codegen/core/kernel_module.hpp"

namespace spoke::codegen::ptx {

/// Memory takes additions to one address one at a time. Where a whole warp adds to the same one, relaxed and
/// without using the result, this makes it add up its own values first. ptxas does so only for integers.
/// Assumes that atomics are lowered, and that loops have been unrolled.
void combine_atomics(kernel_module&);

}  // namespace spoke::codegen::ptx
