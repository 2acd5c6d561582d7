#pragma once

#include "codegen/core/kernel_module.hpp"

#include <llvm/IR/Instructions.h>

#include <vector>

namespace spoke::codegen {

/// A load of an integer or a pointer from a fixed place in the closure.
struct field_load {
  llvm::LoadInst* load;
  format::closure_field field;
};

std::vector<field_load> field_loads(const kernel_module&);

/// Marks every load from the closure invariant, and makes those that are used as pointers load pointers.
void mark_closure_loads(kernel_module&);

/// Replaces the fields whose values the variant promises, and notes the alignment of its pointers.
void apply_known_fields(kernel_module&);

}  // namespace spoke::codegen
