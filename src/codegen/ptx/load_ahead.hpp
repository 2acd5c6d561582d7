#pragma once

#include "codegen/core/kernel_module.hpp"

namespace spoke::codegen::ptx {

/// Where there are too few warps to fill the time that a load takes, makes each trip of a loop load what the
/// next one needs, as far as the registers go. Assumes that loops are unrolled.
void load_ahead(kernel_module&);

}  // namespace spoke::codegen::ptx
