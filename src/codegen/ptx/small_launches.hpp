// A variant that knows its global size also knows if it leaves most of the GPU's threads unused. Its time is
// then that of one warp, so warps are spread out, and each may take more registers to keep more loads in
// flight.
#pragma once

#include "codegen/core/kernel_module.hpp"

namespace spoke::codegen::ptx {

/// Fills in `facts.ptx.group_parts`. Assumes that collectives are lowered, and that atomics are not.
void choose_group_parts(kernel_module&);

/// How many blocks the busiest multiprocessor gets, if they take at most half its threads. Otherwise 0.
unsigned few_blocks_per_multiprocessor(const kernel_module&);

/// Whether there are too few warps to hide the time that a load takes.
bool has_few_warps(const kernel_module&);

/// How many a thread can have, while all the launch's blocks run at once. Assumes `has_few_warps`.
unsigned registers_of_each_thread(const kernel_module&);

/// Of the plain entry, or 0 if the launch decides.
std::uint64_t most_block_threads(const kernel_module&);

}  // namespace spoke::codegen::ptx
