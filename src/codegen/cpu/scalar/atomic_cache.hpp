// Combines atomic updates in a table that belongs to the thread, and applies them to memory later.
//
// A locked instruction takes some twenty cycles, and far longer when cores compete for a line. A relaxed
// update whose result is unused may take effect at any time before the kernel ends, provided that nothing
// that follows it in its own work-group could tell.
#pragma once

#include "codegen/cpu/scalar/processor.hpp"

#include <llvm/IR/IRBuilder.h>

namespace spoke::codegen::cpu {

/// Marks the updates of a whole kernel that may wait, and returns how many there are.
unsigned mark_deferrable_atomics(llvm::Function& body, processor& cpu);

/// Sends the marked updates through tables, which are emptied where the function returns. `work_items` is
/// how many it runs, and `start` inserts where that is known, ahead of all of them.
void defer_atomics(llvm::IRBuilderBase& start, llvm::Value* work_items);

}  // namespace spoke::codegen::cpu
