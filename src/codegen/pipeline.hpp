#pragma once

#include "format/job.hpp"

namespace spoke::codegen {

/// Takes one kernel from bitcode to its target's code.
format::kernel_binary compile(const format::job&);

}  // namespace spoke::codegen
