#include "codegen/passes/inline.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

namespace spoke::codegen {

void inline_everything(kernel_module& kernel) {
  for (llvm::Function& function : *kernel.module) {
    if (function.isDeclaration()) continue;
    function.setAttributes(function.getAttributes().removeFnAttributes(kernel.context));
    function.addFnAttr(llvm::Attribute::Convergent);
    function.addFnAttr(llvm::Attribute::NoUnwind);
    if (&function != kernel.entry) function.addFnAttr(llvm::Attribute::AlwaysInline);
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
        call->removeFnAttr(llvm::Attribute::NoInline);
      }
    }
  }
  kernel.run_llvm_passes("function(sroa),always-inline,globaldce");
}

}  // namespace spoke::codegen
