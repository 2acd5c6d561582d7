// Stores that bypass the caches, which saves reading each line before it is overwritten. They pay only for
// whole lines, in a launch that moves more than the caches hold.
#pragma once

#include "codegen/cpu/lanes/patterns.hpp"

namespace spoke::codegen::cpu {

/// Marks the stores of a whole kernel that are outside its loops, and write an array that it does not read. A
/// kernel with atomics or fences that reach other threads has none.
void mark_streamable_stores(llvm::Function& kernel, const llvm::LoopInfo& loops);

/// Whether the store is marked, and each vector of it fills whole lines.
bool can_stream(const llvm::StoreInst& store, const pattern_analysis& patterns);

/// The width from which that holds for all the region's stores that could, or 0 if none could.
unsigned width_for_streaming(const pattern_analysis& patterns);

/// What a work-item moves through arrays that the region walks in order.
std::uint64_t bytes_in_order(const pattern_analysis& patterns);

}  // namespace spoke::codegen::cpu
