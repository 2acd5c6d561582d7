#pragma once

#include "codegen/core/kernel_module.hpp"

namespace spoke::codegen {

/// Fills in `footprint`, with bounds on every access that `separate_memories` traces to a pointer of the
/// closure. Assumes that `pointers` is filled in, and that the variant has not been applied.
void find_footprint(kernel_module&);

/// With a result for each of these operands: the bytes that its instruction touches through it.
format::footprint bound_accesses(kernel_module&, llvm::ArrayRef<llvm::Use*> pointers);

}  // namespace spoke::codegen
