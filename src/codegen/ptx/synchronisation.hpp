// How work-items meet on an NVIDIA GPU: a work-group is a block, and a sub-group is a warp or a part of one.
#pragma once

#include "codegen/core/kernel_module.hpp"

namespace spoke::codegen::ptx {

/// Lowers barriers, shuffles and ballots. Assumes that lane numbers are still builtins.
void lower_collectives(kernel_module&);

/// Lowers the atomic and fence builtins, and Clang's own atomics, to what keeps their order and scope in PTX.
/// Assumes that local memory has its address space.
void lower_atomics(kernel_module&);

/// Removes what only the thread itself could notice, and PTX cannot say: the atomicity of an access to a
/// private variable, and a fence against signals. It runs last, since optimisation shows where more pointers
/// point.
void drop_private_atomics(kernel_module&);

}  // namespace spoke::codegen::ptx
