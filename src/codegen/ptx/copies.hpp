#pragma once

#include "codegen/core/kernel_module.hpp"

namespace spoke::codegen::ptx {

/// Turns each short copy, such as that of a structure or a `float4`, into the widest loads that its alignment
/// allows, followed by stores. LLVM would move 8 bytes at a time, and start no load before the last store.
void expand_short_copies(kernel_module&);

}  // namespace spoke::codegen::ptx
