#pragma once

#include "codegen/core/kernel_module.hpp"

namespace spoke::codegen {

/// Fills in `footprint`, with bounds on every access that `separate_memories` traces to a pointer of the
/// closure. Assumes that `pointers` is filled in, and that the variant has not been applied.
void find_footprint(kernel_module&);

}  // namespace spoke::codegen
