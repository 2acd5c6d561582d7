// Moves the variables that a work-group shares from globals into its block of local memory.
#pragma once

#include <cstdint>

namespace llvm {
class IRBuilderBase;
class Value;
}  // namespace llvm

namespace spoke::codegen {

/// Replaces each "spoke.local" global with an offset from `base`, computed where `builder` inserts. That
/// point must dominate every use in the module. Each offset is a multiple of `spacing`.
/// Returns kernel_facts::static_local_bytes.
std::uint64_t place_local_variables(llvm::IRBuilderBase& builder, llvm::Value* base,
                                    std::uint64_t spacing = 1);

}  // namespace spoke::codegen
