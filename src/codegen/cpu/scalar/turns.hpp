// Locks in a region whose work-items must be the lanes of a vector.
//
// A lane that has taken a lock cannot go on to release it while its neighbours still loop for theirs. So
// between two meetings of the sub-group, code that may spin is run for one lane after another.
#pragma once

#include "codegen/cpu/scalar/processor.hpp"

#include <vector>

namespace spoke::codegen::cpu {

/// Moves each such stretch of the region into a function, which the vectoriser calls lane by lane. Returns
/// those functions, which the caller inlines afterwards.
std::vector<llvm::Function*> make_lanes_take_turns(llvm::Function& region, processor& cpu);

}  // namespace spoke::codegen::cpu
