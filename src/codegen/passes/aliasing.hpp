#pragma once

#include "codegen/core/kernel_module.hpp"

namespace spoke::codegen {

/// Tells LLVM, through alias scopes, which accesses cannot overlap: global and local memory never do, nor the
/// arrays that the variant calls distinct. Loads from an array that the kernel never writes become
/// invariant, unless it synchronises with the host or with another launch. Assumes that variables are
/// promoted, so that addresses can be traced to the closure.
void separate_memories(kernel_module&);

}  // namespace spoke::codegen
