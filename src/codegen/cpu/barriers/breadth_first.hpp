// Takes a whole work-group through a strided loop together.
//
// In `for (k = local_id; k < n; k += local_size)`, a vector that runs its loop to the end touches one cache
// line in every few and comes back for the others later, which takes twice as long as reading memory in
// order. A barrier in the loop restores that order.
#pragma once

#include "codegen/cpu/scalar/processor.hpp"

namespace spoke::codegen::cpu {

/// Takes a structured kernel that has barriers and no variables. Returns how many loops it changed.
unsigned run_loops_breadth_first(llvm::Function& body, processor& cpu);

}  // namespace spoke::codegen::cpu
