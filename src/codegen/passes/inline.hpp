#pragma once

#include "codegen/kernel_module.hpp"

namespace spoke::codegen {

/// Inlines every defined function into the entry, whatever the user's attributes and optimisation level, and
/// drops the attributes that tie it to the host's processor. The plugin has already refused recursion.
void inline_everything(kernel_module&);

}  // namespace spoke::codegen
