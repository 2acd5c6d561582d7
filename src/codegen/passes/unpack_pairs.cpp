#include "codegen/passes/unpack_pairs.hpp"

#include "codegen/core/functions.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

namespace spoke::codegen {
namespace {

bool is_packed(llvm::Value* value) {
  using namespace llvm::PatternMatch;
  return value->getType()->isIntegerTy(64) &&
         match(value, m_c_DisjointOr(m_Shl(m_ZExt(m_Value()), m_SpecificInt(32)), m_Value()));
}

llvm::Value* half_of(llvm::IRBuilder<>& builder, llvm::Value* pair, unsigned shift) {
  return builder.CreateTrunc(builder.CreateLShr(pair, shift), builder.getInt32Ty());
}

/// A copy of the phi or select that works on one half.
llvm::Value* merge_halves(llvm::Instruction& merge, unsigned shift) {
  llvm::IRBuilder<> builder(&merge);
  if (auto* select = llvm::dyn_cast<llvm::SelectInst>(&merge)) {
    return builder.CreateSelect(select->getCondition(), half_of(builder, select->getTrueValue(), shift),
                                half_of(builder, select->getFalseValue(), shift));
  }
  auto& phi = llvm::cast<llvm::PHINode>(merge);
  llvm::PHINode* half = builder.CreatePHI(builder.getInt32Ty(), phi.getNumIncomingValues());
  for (llvm::BasicBlock* from : phi.blocks()) {
    builder.SetInsertPoint(from->getTerminator());
    // A switch may reach the phi by several edges, which must agree.
    const int earlier = half->getBasicBlockIndex(from);
    half->addIncoming(earlier >= 0 ? half->getIncomingValue(earlier)
                                   : half_of(builder, phi.getIncomingValueForBlock(from), shift),
                      from);
  }
  return half;
}

}  // namespace

void unpack_pairs(kernel_module& kernel) {
  llvm::SetVector<llvm::Instruction*> pairs;
  for (llvm::Instruction* instruction : all_instructions(*kernel.module)) {
    if (is_packed(instruction)) pairs.insert(instruction);
  }
  const std::size_t packings = pairs.size();
  for (std::size_t next = 0; next < pairs.size(); ++next) {
    for (llvm::User* user : pairs[next]->users()) {
      if (llvm::isa<llvm::PHINode, llvm::SelectInst>(user)) pairs.insert(llvm::cast<llvm::Instruction>(user));
    }
  }

  for (llvm::Instruction* merge : llvm::drop_begin(pairs, packings)) {
    llvm::Value* low = merge_halves(*merge, 0);
    llvm::Value* high = merge_halves(*merge, 32);
    llvm::IRBuilder<> builder(merge->getParent(), *merge->getInsertionPointAfterDef());
    merge->replaceAllUsesWith(
        builder.CreateOr(builder.CreateShl(builder.CreateZExt(high, merge->getType()), 32),
                         builder.CreateZExt(low, merge->getType())));
    merge->eraseFromParent();
  }
}

}  // namespace spoke::codegen
