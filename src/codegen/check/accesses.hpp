// Finds the places where a kernel touches memory, and what each of them means.
#pragma once

#include "codegen/core/kernel_module.hpp"
#include "format/check_abi.hpp"

#include <llvm/Support/AtomicOrdering.h>

#include <utility>
#include <vector>

namespace spoke::codegen::check {

/// An index of an accessor, a View or an array.
struct subscript {
  llvm::Value* dimension;
  llvm::Value* index;
  llvm::Value* extent;
};

struct access {
  /// The operand that holds the address. A copy has two accesses, the read first.
  llvm::Use* address;
  llvm::Value* bytes;
  format::access_kind kind;
  /// For atomic accesses, a spoke::order and a spoke::scope.
  llvm::Value* order = nullptr;
  llvm::Value* scope = nullptr;
  /// Those that named the element that it is in.
  std::vector<subscript> subscripts = {};
};

/// In program order.
std::vector<access> find_accesses(llvm::Function& function);

/// The spoke::order and spoke::scope of one of LLVM's own atomic instructions.
std::pair<llvm::Value*, llvm::Value*> order_and_scope(llvm::LLVMContext& context,
                                                      llvm::AtomicOrdering ordering);

}  // namespace spoke::codegen::check
