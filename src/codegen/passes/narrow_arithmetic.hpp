#pragma once

#include "codegen/core/kernel_module.hpp"

namespace spoke::codegen {

/// SYCL's sizes are `size_t`, so `i += size` widens an `int`, adds, and cuts the sum short again. This does
/// such arithmetic in the narrow type. Otherwise instcombine would widen the loop's counter, and no later
/// pass could count its trips. Assumes that variables are in registers, and that instcombine has not yet run.
void narrow_arithmetic(kernel_module&);

}  // namespace spoke::codegen
