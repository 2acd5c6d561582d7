#include "codegen/passes/loop_entries.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

namespace spoke::codegen {

bool has_cycle_with_several_entries(llvm::Function& function) {
  if (function.isDeclaration()) return false;
  const llvm::DominatorTree dominators(function);
  llvm::ReversePostOrderTraversal<const llvm::Function*> order(&function);
  return llvm::containsIrreducibleCFG<const llvm::BasicBlock*>(order, llvm::LoopInfo(dominators));
}

}  // namespace spoke::codegen
