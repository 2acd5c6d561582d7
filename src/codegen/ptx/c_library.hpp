#pragma once

#include "codegen/core/kernel_module.hpp"

namespace spoke::codegen::ptx {

/// Lowers printf, assert and abort to the driver's own services.
void lower_c_library(kernel_module&);

}  // namespace spoke::codegen::ptx
