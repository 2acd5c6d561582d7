#pragma once

#include "format/job.hpp"

namespace spoke::codegen {

/// Takes one kernel from bitcode to its target's code.
format::kernel_binary compile(const format::job&);

class kernel_module;

/// The steps that leave one function, in which each variable is private, local or constant.
void flatten(kernel_module& kernel);

}  // namespace spoke::codegen
