// Resolves what only looks impossible on a device: code under constant conditions, calls through constant
// pointers, virtual calls on known types, references to constants, recursion of constant depth.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

namespace llvm {
class Function;
}

namespace spoke::plugin {

/// Simplifies `root` and what it calls, ever harder, until it `is_plain` or nothing more can be learnt.
/// Source locations survive, so that what is left can be reported.
void simplify_until(llvm::Function& root, llvm::function_ref<bool(const llvm::Function&)> is_plain);

}  // namespace spoke::plugin
