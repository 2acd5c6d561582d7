// Host code for one work-item. It takes the kernel as soon as that is flat.
#pragma once

#include "codegen/core/kernel_module.hpp"

namespace spoke::codegen {

format::kernel_binary compile_for_reference(kernel_module&);

}  // namespace spoke::codegen
