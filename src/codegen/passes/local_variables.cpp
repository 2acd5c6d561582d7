#include "codegen/passes/local_variables.hpp"

#include "codegen/core/builtins.hpp"
#include "codegen/core/errors.hpp"

#include <spoke/kernel.hpp>

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>

namespace spoke::codegen {

std::uint64_t place_local_variables(llvm::IRBuilderBase& builder, llvm::Value* base, std::uint64_t spacing) {
  llvm::Module& module = *builder.GetInsertBlock()->getModule();
  const llvm::DataLayout& layout = module.getDataLayout();
  std::uint64_t end = 0;
  for (llvm::GlobalVariable& variable : llvm::make_early_inc_range(module.globals())) {
    if (!is_local_variable(variable)) continue;
    const llvm::Align alignment = layout.getPreferredAlign(&variable);
    if (alignment.value() > local_memory_alignment) {
      refuse("the local variable " + variable.getName().str() + " asks for an alignment of " +
             std::to_string(alignment.value()) + ", and the most that local memory gives is " +
             std::to_string(local_memory_alignment));
    }
    const std::uint64_t offset = llvm::alignTo(end, std::max(alignment.value(), spacing));
    end = offset + std::max<std::uint64_t>(layout.getTypeAllocSize(variable.getValueType()), 1);

    // Made first, because the next step may insert instructions at the builder's position.
    auto* address = builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), base, offset, variable.getName());
    llvm::convertUsersOfConstantsToInstructions({&variable});
    variable.replaceAllUsesWith(address);
    variable.eraseFromParent();
  }
  return end;
}

}  // namespace spoke::codegen
