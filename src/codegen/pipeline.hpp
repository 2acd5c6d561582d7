#pragma once

#include "format/job.hpp"

#include <llvm/ADT/ArrayRef.h>

namespace spoke::codegen {

/// Takes one kernel from bitcode to its target's code. kernel_module says what `only_steps` does.
format::kernel_binary compile(const format::job&, llvm::ArrayRef<std::string> only_steps = {});

}  // namespace spoke::codegen
