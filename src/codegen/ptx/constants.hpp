#pragma once

#include "codegen/core/kernel_module.hpp"

namespace spoke::codegen::ptx {

/// LLVM writes a constant after all those that it points to, and aborts if there is no such order.
void refuse_circular_constants(kernel_module& kernel);

}  // namespace spoke::codegen::ptx
