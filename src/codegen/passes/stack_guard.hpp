#pragma once

#include "codegen/core/kernel_module.hpp"

namespace spoke::codegen {

/// A frame on the host holds whole vectors, or unoptimised code, so recursion gets this many times the stack.
inline constexpr unsigned host_stack_factor = 256;

/// Makes recursion fail an assertion once it has taken `factor` times the variant's stack, and sets
/// kernel_facts::recursion_bytes. No optimisation may follow: the functions' attributes no longer hold.
void guard_stack(kernel_module&, unsigned factor);

}  // namespace spoke::codegen
