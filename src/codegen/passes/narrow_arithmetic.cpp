#include "codegen/passes/narrow_arithmetic.hpp"

#include "codegen/core/functions.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>

namespace spoke::codegen {

void narrow_arithmetic(kernel_module& kernel) {
  using namespace llvm::PatternMatch;
  for (llvm::Instruction* cut : all_instructions(*kernel.module)) {
    llvm::BinaryOperator* wide = nullptr;
    if (!match(cut, m_Trunc(m_BinOp(wide)))) continue;
    const auto operation = wide->getOpcode();
    llvm::Value* counter = nullptr;
    if ((operation != llvm::Instruction::Add && operation != llvm::Instruction::Sub) ||
        !match(wide->getOperand(0), m_ZExtOrSExt(m_Value(counter))) || counter->getType() != cut->getType() ||
        !llvm::isa<llvm::PHINode>(counter))
      continue;
    llvm::IRBuilder<> builder(cut);
    cut->replaceAllUsesWith(
        builder.CreateBinOp(operation, counter, builder.CreateTrunc(wide->getOperand(1), cut->getType())));
  }
}

}  // namespace spoke::codegen
