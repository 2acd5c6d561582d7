// The steps of the SPIR-V target, in the order in which they run.
//
// LLVM's SPIR-V back end expects what Clang makes of OpenCL C. It aborts on much that optimised C++ holds,
// and miscompiles some, so the later steps reduce the kernel to scalars of ordinary widths and simple
// addresses.
#pragma once

#include "codegen/core/kernel_module.hpp"

namespace spoke::codegen::spirv {

/// C turns a printed `float` into a `double`, which a device may lack. This hides the conversion from LLVM
/// until `lower_messages` does it with integers. It runs before any optimisation.
void hide_printed_floats(kernel_module&);

/// Lowers barriers, shuffles and ballots. Sets `facts.sub_group_width` if they need sub-groups.
void lower_collectives(kernel_module&);

/// Gives the entry the signature of format/spirv_abi.hpp, and lowers the builtins for positions and memory.
void make_kernel_function(kernel_module&);

/// Turns printf, failed assertions and abort into messages for the host: see format/message_ring.hpp.
void lower_messages(kernel_module&);

/// Turns memcpy, memmove and memset into loads and stores, which drivers can vectorise across work-items.
void expand_memory_functions(kernel_module&);

/// PoCL puts barriers in an innermost loop whose trips are the same for every work-item, even inside a loop
/// that they leave at different times. This makes such a loop's exit seem to depend on the work-item.
void disguise_inner_loops(kernel_module&);

/// Intel's compiler for Ponte Vecchio crashes if it moves a private array of 64-bit values to registers
/// beside one of bytes. Volatile accesses keep it in memory.
void pin_wide_private_arrays(kernel_module&);

/// Turns the atomic builtins into LLVM's instructions, whose address spaces LLVM can infer.
void lower_atomic_calls(kernel_module&);

/// Lowers maths to OpenCL's library, and the intrinsics that SPIR-V lacks to arithmetic. No optimisation may
/// follow, since it would bring them back.
void lower_operations(kernel_module&);

/// Leaves no structure or array as a value.
void split_aggregates(kernel_module&);

/// Makes the host's pointers generic ones, then narrows each access to the memory that it is known to touch.
void assign_address_spaces(kernel_module&);

/// Lowers LLVM's atomic instructions and fences. Assumes that address spaces are assigned.
void lower_atomics(kernel_module&);

/// Leaves only integers of 1, 8, 16, 32 and 64 bits.
void legalise_integers(kernel_module&);

/// Makes each variable an array of scalars and each address a step along one, because SPIR-V's pointers have
/// types, which the back end must guess.
void simplify_addresses(kernel_module&);

}  // namespace spoke::codegen::spirv
