// Finds out whether a kernel's work-items may order each other through atomics.
#pragma once

#include "codegen/check/accesses.hpp"

#include <llvm/ADT/ArrayRef.h>

namespace spoke::codegen::check {

/// As for format::releases_symbol. An order or a scope that is not a constant counts as the strongest.
/// `accesses` are all of the module's.
bool may_release(llvm::Module& module, llvm::ArrayRef<access> accesses);

}  // namespace spoke::codegen::check
