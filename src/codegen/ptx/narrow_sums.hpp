#pragma once

#include "codegen/core/kernel_module.hpp"

namespace spoke::codegen::ptx {

/// LLVM adds a constant to an `int` that came from an id in the upper half of 64 bits, where it can wrap.
/// Once the id's range shows that it cannot, this makes it a plain sum again, whose constant can join an
/// address.
void lower_narrow_sums(kernel_module&);

}  // namespace spoke::codegen::ptx
