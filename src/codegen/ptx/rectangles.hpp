#pragma once

#include "codegen/core/kernel_module.hpp"

namespace spoke::codegen::ptx {

/// Adds a coarse entry whose blocks each run a rectangle of work-groups, if those can share their tiles of
/// local memory. The variant must know its sizes. Returns whether it did.
bool add_entry_for_rectangles(kernel_module&);

}  // namespace spoke::codegen::ptx
