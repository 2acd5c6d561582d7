// ptxas makes each correctly rounded division a short sequence, a test, and a branch to a long routine for
// operands that the sequence cannot take. Written out here, the sequence has the same results, but divisions
// share the work on a divisor, zero is not among the slow dividends, and one branch can serve many tests.
#pragma once

#include "codegen/core/kernel_module.hpp"

namespace spoke::codegen::ptx {

/// Only for specialised variants, since the code grows. Assumes that loops are unrolled.
void quicken_divisions(kernel_module&);

}  // namespace spoke::codegen::ptx
