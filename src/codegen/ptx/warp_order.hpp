// Code written for lanes that run in step may store to local memory, and load a neighbour's value with no
// barrier between. Upstream Kokkos's reductions do. A thread's own addresses differ, so ptxas would swap the
// two.
#pragma once

#include "codegen/core/kernel_module.hpp"

namespace spoke::codegen::ptx {

/// In a kernel that has sub-group barriers, makes each such store and load volatile. It runs after the
/// optimiser, which those would hinder.
void keep_warp_order(kernel_module&);

}  // namespace spoke::codegen::ptx
