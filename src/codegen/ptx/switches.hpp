#pragma once

#include "codegen/core/kernel_module.hpp"

namespace spoke::codegen::ptx {

/// A warp's threads rejoin only where all cases of a switch meet. If one case leaves early, each of the
/// others would run what follows the switch by itself. So that case gets a branch of its own, ahead of the
/// switch.
void part_early_cases(kernel_module&);

}  // namespace spoke::codegen::ptx
