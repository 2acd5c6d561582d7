#pragma once

#include "codegen/core/kernel_module.hpp"

namespace spoke::codegen {

/// Replaces the entry's attributes, which name the host's processor and the user's optimisation level, by
/// what is true on every device: the closure is aligned, all there, and never written.
void describe_entry(kernel_module&);

/// Inlines all but the kept functions, which are left with plain parameters and none of the host's
/// attributes.
void inline_calls(kernel_module&);

}  // namespace spoke::codegen
