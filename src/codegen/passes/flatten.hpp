#pragma once

#include "codegen/core/kernel_module.hpp"

namespace spoke::codegen {

/// The steps that leave one function, in which each variable is private, local or constant.
void flatten(kernel_module& kernel);

}  // namespace spoke::codegen
