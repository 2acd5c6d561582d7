#pragma once

#include "codegen/core/kernel_module.hpp"

namespace spoke::codegen {

/// Fills in what the runtime could promise to get better code: `useful_values`, `pointers` and
/// `useful_global_size`. Runs before the variant is applied, so every variant gives the same answer.
void find_opportunities(kernel_module&);

/// Fills in `has_loops` and `may_wait`.
void find_loops(kernel_module&);

}  // namespace spoke::codegen
