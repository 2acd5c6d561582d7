// The reference, with a call to the checking device before each access. It takes the kernel before that is
// flat.
#pragma once

#include "codegen/core/kernel_module.hpp"

namespace spoke::codegen {

format::kernel_binary compile_for_check(kernel_module&);

}  // namespace spoke::codegen
