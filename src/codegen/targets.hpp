// The targets. The reference takes the kernel as soon as it is inlined, and the check target before that.
// The others take what the target-neutral passes leave:
//
// - One function, `void entry(ptr closure)`, with everything inlined into it and its scalar code optimised.
//   The module still has the host's triple and data layout, but no function names a processor.
// - Builtins are calls, whose attributes say what they touch and what range they return. Every axis is a
//   constant, and sizes that the variant fixes are constants instead of calls.
// - Loads from the closure are invariant, and the variant's promises are applied.
// - Floating point is settled: see passes/floating_point.hpp. Maths never sets errno.
// - The facts about specialisation (`has_loops`, `useful_*`, `pointers`, `footprint`) are filled in.
#pragma once

#include "codegen/kernel_module.hpp"

namespace spoke::codegen {

/// The width of every sub-group on an NVIDIA GPU.
inline constexpr unsigned warp_size = 32;

// These settle floating point for the target's arithmetic.
void settle_for_cpu(kernel_module&);
void settle_for_ptx(kernel_module&);

format::kernel_binary compile_for_cpu(kernel_module&);
format::kernel_binary compile_for_reference(kernel_module&);
/// Takes the kernel before it is inlined.
format::kernel_binary compile_for_check(kernel_module&);
format::kernel_binary compile_for_ptx(kernel_module&);
format::kernel_binary compile_for_spirv(kernel_module&);

}  // namespace spoke::codegen
