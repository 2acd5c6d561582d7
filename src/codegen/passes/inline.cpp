#include "codegen/passes/inline.hpp"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace spoke::codegen {

void inline_everything(kernel_module& kernel) {
  for (llvm::Function& function : *kernel.module) {
    if (function.isDeclaration()) continue;
    if (&function != kernel.entry) {
      function.setAttributes(function.getAttributes().removeFnAttributes(kernel.context));
      function.addFnAttr(llvm::Attribute::AlwaysInline);
    }
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
        call->removeFnAttr(llvm::Attribute::NoInline);
      }
    }
  }
  // Promoting variables first means doing it once for each function, not once for each call.
  kernel.run_llvm_passes("function(sroa),always-inline,globaldce");

  for (llvm::Instruction& instruction : llvm::instructions(*kernel.entry)) {
    auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    if (!call || llvm::isa<llvm::IntrinsicInst>(call)) continue;
    const llvm::Function* callee = call->getCalledFunction();
    if (callee && !callee->isDeclaration()) {
      kernel.refuse("it calls " + llvm::demangle(callee->getName()) +
                        ", which is recursive or has a variable number of arguments",
                    call);
    }
    // The inliner concludes that a barrier cannot touch what a restrict parameter points to, but other
    // work-items do.
    call->setMetadata(llvm::LLVMContext::MD_noalias, nullptr);
  }
}

void describe_entry(kernel_module& kernel) {
  const format::kernel_description& description = kernel.job.kernel;
  llvm::AttrBuilder closure(kernel.context);
  closure.addAttribute(llvm::Attribute::NoAlias).addAttribute(llvm::Attribute::ReadOnly);
  closure.addAttribute(llvm::Attribute::NoUndef).addDereferenceableAttr(description.closure_size);
  closure.addAlignmentAttr(description.closure_alignment);

  kernel.entry->setAttributes({});
  kernel.entry->addParamAttrs(0, closure);
  kernel.entry->setConvergent();
  kernel.entry->setDoesNotThrow();
}

}  // namespace spoke::codegen
