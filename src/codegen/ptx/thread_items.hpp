// Placeholders for which of a thread's work-items is running, and for how many it has. Positions and local
// memory are lowered in terms of them, and `coarsen` replaces them.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace spoke::codegen::ptx {

/// Where a thread's work-items come from.
enum class item_source {
  /// Neighbouring work-groups along the coarse axis.
  several_groups,
  /// The same along axis 0, if that is not the coarse axis.
  row_of_groups,
  one_group,
};

struct thread_items {
  llvm::Instruction* number;
  llvm::Instruction* count;
};

thread_items add_placeholders(llvm::IRBuilder<>&, item_source);

/// The function must have them.
thread_items placeholders_in(llvm::Function&, item_source);

/// Replaces `count`, and returns `number`.
llvm::Instruction& take_items(llvm::Function&, item_source, unsigned count);

/// Replaces both.
void take_one_item(llvm::Function&, item_source);

}  // namespace spoke::codegen::ptx
