// Keeps what the user wrote from being lost before the kernel is instrumented.
#pragma once

#include "codegen/core/kernel_module.hpp"

#include <llvm/IR/Instructions.h>

namespace spoke::codegen::check {

/// Marks the reads that the user wrote, before LLVM splits copies of structures into more.
void mark_source_reads(kernel_module& kernel);
bool is_source_read(const llvm::Instruction& instruction);

/// LLVM deletes an access at a constant offset outside a private variable. This hides such offsets from it.
void keep_stray_accesses(kernel_module& kernel);

/// `file:line` of the innermost line of the user's own code that led to the instruction, or nothing.
std::string user_location(const llvm::Instruction& instruction);

/// If some paths from a load never use its value, a place on each of the others. Otherwise nothing.
std::vector<llvm::Instruction*> places_of_doubtful_use(llvm::LoadInst&);

}  // namespace spoke::codegen::check
