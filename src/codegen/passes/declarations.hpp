#pragma once

#include "codegen/core/kernel_module.hpp"

namespace spoke::codegen {

/// Defines the C functions that are written once for every target, in library/.
void link_device_library(kernel_module&);

/// Replaces each __spoke_subscript with its element.
void drop_subscripts(kernel_module&);

/// Turns a segment's shuffles and barriers into the whole sub-group's, for targets that need no member mask.
void widen_segments(kernel_module&);

/// Tells LLVM what the functions that remain after inlining do: builtins get precise attributes, and maths
/// touches no errno and becomes an intrinsic where that is exact. Refuses a function that no target has.
void describe_declarations(kernel_module&);

/// Makes `__spoke_architecture()` a constant. A variant keeps that of the ahead-of-time code that it
/// replaces.
void fix_architecture(kernel_module& kernel);

}  // namespace spoke::codegen
