// Coarsening: one thread runs several work-items in step, an instruction at a time. Their loads are then in
// flight together, which a short kernel needs to fill the memory bus. What they have in common (a stencil's
// neighbours, an inner loop's operand, a barrier) is done once.
//
// The work-items of a thread usually come from different work-groups, each with its own local memory. They
// come from different warps of one work-group if they would then share their reads of a tile in local memory.
// They come from a rectangle of work-groups if those can share whole tiles: see rectangles.hpp.
#pragma once

#include "codegen/core/kernel_module.hpp"

namespace spoke::codegen::ptx {

/// The axis along which a thread's work-items lie within their work-group: the slowest that is not flat.
unsigned axis_within_group(const format::job&);

/// Leaves the entry running one work-item in each thread, and adds a coarse entry or reports why not.
/// Assumes that the first block ends by testing whether the work-item is in range.
void coarsen(kernel_module&);

}  // namespace spoke::codegen::ptx
