// Cuts a kernel into regions at its work-group barriers.
//
// A value that outlives a barrier is computed again if it is index arithmetic, which keeps its pattern
// visible. Otherwise it is saved: once in the state if the whole group agrees on it, or else in the context.
#pragma once

#include "codegen/cpu/scalar/item_space.hpp"
#include "codegen/cpu/scalar/processor.hpp"
#include "codegen/cpu/scalar/region.hpp"

namespace spoke::codegen::cpu {

struct split_kernel {
  /// By number. The first starts where the kernel does.
  std::vector<region> regions;
  std::uint64_t state_bytes = 0;
  std::uint64_t context_bytes_per_slot = 0;
  unsigned breadth_first_loops = 0;
};

/// Consumes `body`, which has the parameters of a region.
split_kernel split_at_barriers(llvm::Function& body, const item_space& space, processor& cpu);

}  // namespace spoke::codegen::cpu
