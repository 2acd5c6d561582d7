#pragma once

#include "codegen/core/kernel_module.hpp"

namespace spoke::codegen {

/// A digest of all that decides a loaded kernel's code, apart from its name. It first removes what changes
/// whenever anything else in the unit does, so that a rebuild leaves most kernels' digests as they were.
format::digest identify(kernel_module&);

}  // namespace spoke::codegen
