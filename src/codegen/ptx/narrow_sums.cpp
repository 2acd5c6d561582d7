#include "codegen/ptx/narrow_sums.hpp"

#include "codegen/core/functions.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>

namespace spoke::codegen::ptx {

void lower_narrow_sums(kernel_module& kernel) {
  using namespace llvm::PatternMatch;
  for (llvm::Instruction* shift : all_instructions(*kernel.module)) {
    llvm::Value* raised = nullptr;
    const llvm::APInt* addend = nullptr;
    const llvm::APInt* distance = nullptr;
    const bool is_signed =
        match(shift, m_Exact(m_AShr(m_NSWAddLike(m_Value(raised), m_APInt(addend)), m_APInt(distance))));
    if (!is_signed &&
        !match(shift, m_Exact(m_LShr(m_NUWAddLike(m_Value(raised), m_APInt(addend)), m_APInt(distance)))))
      continue;
    if (distance->ugt(addend->countr_zero())) continue;
    llvm::IRBuilder<> builder(shift);
    llvm::Value* lowered = is_signed ? builder.CreateAShr(raised, *distance, "", /*isExact=*/true)
                                     : builder.CreateLShr(raised, *distance, "", /*isExact=*/true);
    const llvm::APInt rest = is_signed ? addend->ashr(*distance) : addend->lshr(*distance);
    shift->replaceAllUsesWith(builder.CreateAdd(lowered, llvm::ConstantInt::get(shift->getType(), rest), "",
                                                !is_signed, is_signed));
    shift->eraseFromParent();
  }
}

}  // namespace spoke::codegen::ptx
