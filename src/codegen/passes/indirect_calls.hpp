#pragma once

#include "codegen/core/kernel_module.hpp"

namespace spoke::codegen {

/// Defines what format/indirect_calls.hpp leaves to codegen, so that every call is a direct one.
void resolve_indirect_calls(kernel_module&);

}  // namespace spoke::codegen
