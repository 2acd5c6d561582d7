#include "codegen/passes/program_variables.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/ReplaceConstant.h>

#include <algorithm>

namespace spoke::codegen {
namespace {

void fix_constant(kernel_module& kernel, llvm::GlobalVariable& variable) {
  const auto& constants = kernel.job.variant.constants;
  const auto known = std::ranges::find(constants, variable.getName().str(), &format::known_constant::symbol);
  if (known != constants.end()) {
    variable.replaceInitializer(llvm::ConstantDataArray::getString(kernel.context, known->bytes, false));
  }
  variable.setConstant(true);
  variable.setSection("");
}

void read_address_from_closure(kernel_module& kernel, llvm::GlobalVariable& variable) {
  const auto& symbols = kernel.job.kernel.needs.device_variables;
  const std::size_t index = std::ranges::find(symbols, variable.getName().str()) - symbols.begin();
  llvm::convertUsersOfConstantsToInstructions({&variable});
  if (index == symbols.size() || !llvm::all_of(variable.users(), llvm::IsaPred<llvm::Instruction>)) {
    kernel.refuse("a constant holds the address of a device_global; take the address inside the kernel");
  }
  llvm::IRBuilder<> builder(kernel.context);
  builder.SetInsertPointPastAllocas(kernel.entry);
  llvm::Value* field = builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), kernel.entry->getArg(0),
                                                          kernel.job.kernel.offset_of_device_variable(index));
  variable.replaceAllUsesWith(builder.CreateLoad(builder.getPtrTy(), field));
  variable.eraseFromParent();
}

}  // namespace

void resolve_program_variables(kernel_module& kernel) {
  for (llvm::GlobalVariable& variable : llvm::make_early_inc_range(kernel.module->globals())) {
    const std::string_view section = variable.getSection();
    if (section == format::constant_section) fix_constant(kernel, variable);
    if (section == format::device_section) read_address_from_closure(kernel, variable);
  }
}

}  // namespace spoke::codegen
