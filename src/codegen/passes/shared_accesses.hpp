#pragma once

#include "codegen/core/kernel_module.hpp"

namespace spoke::codegen {

/// Fills in `facts.accesses`. Assumes that the kernel is flat, that relaxed atomics are marked, and that
/// variants have not yet parted.
void find_shared_accesses(kernel_module&);

}  // namespace spoke::codegen
