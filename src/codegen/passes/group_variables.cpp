#include "codegen/passes/group_variables.hpp"

#include "codegen/core/builtins.hpp"
#include "codegen/core/errors.hpp"

namespace spoke::codegen {

llvm::GlobalVariable* create_local_variable(llvm::Module& module, std::uint64_t bytes,
                                            llvm::Align alignment) {
  auto* type = llvm::ArrayType::get(llvm::Type::getInt8Ty(module.getContext()), bytes);
  auto* variable = new llvm::GlobalVariable(module, type, false, llvm::GlobalValue::InternalLinkage,
                                            llvm::UndefValue::get(type), "group_variable");
  variable->setSection(format::local_section);
  variable->setAlignment(alignment);
  return variable;
}

void create_group_variables(kernel_module& kernel) {
  replace_calls(*kernel.module, "__spoke_group_variable", [&](llvm::IRBuilder<>&, llvm::CallInst& call) {
    const auto bytes = constant_argument<std::uint64_t>(call, 0);
    const auto alignment = constant_argument<std::uint64_t>(call, 1);
    if (!bytes || !alignment) internal_error("a group variable's size or alignment is not a literal");
    return create_local_variable(*kernel.module, *bytes, llvm::Align(*alignment));
  });
}

}  // namespace spoke::codegen
