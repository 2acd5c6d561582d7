#pragma once

#include "codegen/core/kernel_module.hpp"

namespace spoke::codegen {

/// For PTX, undoes what the host's compiler made of inline PTX. Any other target refuses the kernel, unless
/// its architecture rules that code out.
void settle_inline_ptx(kernel_module&);

}  // namespace spoke::codegen
