// Where a work-group's rows are shorter than a warp, programs use each row as a thread of its own, and call
// sub-group functions that only some rows reach. Upstream Kokkos's teams do. SYCL leaves that undefined.
// Where a sub-group is SIMD lanes it works, among the lanes that have come. A warp would wait for the others
// for ever.
#pragma once

#include "codegen/core/kernel_module.hpp"

namespace spoke::codegen::ptx {

/// Whether the kernel has sub-group functions, and a branch at which the rows of one warp may part. It looks
/// at the builtins, so it comes before they are lowered.
bool rows_may_part(kernel_module&);

/// Makes a warp's lanes pass its barriers, shuffles and votes in program order. Those that are furthest
/// behind go first, among themselves. Assumes lowered collectives.
void meet_in_program_order(kernel_module&);

}  // namespace spoke::codegen::ptx
