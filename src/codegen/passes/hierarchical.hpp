#pragma once

#include "codegen/core/kernel_module.hpp"

namespace spoke::codegen {

/// Turns a hierarchical kernel into an ordinary nd_range kernel, and leaves any other kernel alone.
///
/// Code outside the item scopes must seem to run once for the group, with shared variables. Here every
/// work-item runs it, and so takes the same branches, but only the first performs its side effects, between
/// barriers. A variable moves to local memory only if a copy in each work-item could tell the difference.
///
/// It assumes that everything is inlined but not yet optimised, so that the markers still enclose their code
/// and a variable of group scope is still mentioned there.
void lower_hierarchical(kernel_module&);

}  // namespace spoke::codegen
