#pragma once

#include "codegen/core/kernel_module.hpp"

namespace spoke::codegen {

/// Makes each specialisation constant an ordinary constant, with the variant's value or else its default.
/// Replaces each device variable by its address, which the runtime puts at the end of the closure so that the
/// code suits any run. It assumes that everything is inlined.
void resolve_program_variables(kernel_module&);

}  // namespace spoke::codegen
