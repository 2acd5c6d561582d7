#include "codegen/passes/inline.hpp"

#include "codegen/passes/kept_functions.hpp"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/FormatVariadic.h>

namespace spoke::codegen {
namespace {

/// The copy that the host's calling convention makes of an argument becomes the caller's own.
void copy_arguments(llvm::CallInst& call) {
  llvm::BasicBlock& start = call.getFunction()->getEntryBlock();
  for (llvm::Use& argument : call.args()) {
    const unsigned number = argument.getOperandNo();
    if (!call.isByValArgument(number)) continue;
    llvm::AllocaInst* copy =
        llvm::IRBuilder<>(&start, start.begin()).CreateAlloca(call.getParamByValType(number));
    copy->setAlignment(std::max(copy->getAlign(), call.getParamAlign(number).valueOrOne()));
    llvm::IRBuilder<>(&call).CreateMemCpy(copy, copy->getAlign(), argument, {},
                                          *copy->getAllocationSize(call.getDataLayout()));
    argument.set(copy);
  }
}

void keep(llvm::Function& function) {
  for (llvm::User* user : function.users()) {
    auto& call = llvm::cast<llvm::CallInst>(*user);
    copy_arguments(call);
    call.setAttributes({});
    call.setCallingConv(llvm::CallingConv::C);
    call.setTailCall(false);
  }
  const bool is_recursive = function.hasFnAttribute(recursive_attribute);
  function.setAttributes({});
  function.setCallingConv(llvm::CallingConv::C);
  function.addFnAttr(kept_attribute);
  function.addFnAttr(llvm::Attribute::NoInline);
  function.setDoesNotThrow();
  if (is_recursive) function.addFnAttr(recursive_attribute);
}

}  // namespace

void inline_calls(kernel_module& kernel) {
  // Promoting variables first means doing it once for each function, not once for each call.
  kernel.run_llvm_passes("globaldce,function(sroa)");
  const bool had_kept = !kept_functions(*kernel.module).empty();
  const function_set kept = choose_kept_functions(kernel);
  for (llvm::Function* function : defined_functions(*kernel.module)) {
    if (kept.contains(function)) {
      keep(*function);
    } else if (function != kernel.entry) {
      function->setAttributes(function->getAttributes().removeFnAttributes(kernel.context));
      function->addFnAttr(llvm::Attribute::AlwaysInline);
    }
  }
  for (llvm::Instruction* instruction : all_instructions(*kernel.module)) {
    if (auto* call = llvm::dyn_cast<llvm::CallBase>(instruction))
      call->removeFnAttr(llvm::Attribute::NoInline);
  }
  kernel.run_llvm_passes("always-inline,globaldce");

  for (llvm::Instruction* instruction : all_instructions(*kernel.module)) {
    auto* call = llvm::dyn_cast<llvm::CallBase>(instruction);
    if (!call || llvm::isa<llvm::IntrinsicInst>(call)) continue;
    const llvm::Function* callee = call->getCalledFunction();
    if (callee && !callee->isDeclaration() && !is_kept(*callee))
      kernel.refuse(
          "it calls " + llvm::demangle(callee->getName()) + ", which has a variable number of arguments",
          call);
    // The inliner concludes that a barrier cannot touch what a restrict parameter points to, but other
    // work-items do.
    call->setMetadata(llvm::LLVMContext::MD_noalias, nullptr);
  }
  if (!kept.empty() && !had_kept)
    kernel.report(
        llvm::formatv("calls {0} function{1} without inlining", kept.size(), kept.size() == 1 ? "" : "s"));
}

void describe_entry(kernel_module& kernel) {
  const format::kernel_description& description = kernel.job.kernel;
  llvm::AttrBuilder closure(kernel.context);
  closure.addAttribute(llvm::Attribute::NoAlias).addAttribute(llvm::Attribute::ReadOnly);
  closure.addAttribute(llvm::Attribute::NoUndef).addDereferenceableAttr(description.closure_size);
  closure.addAlignmentAttr(description.closure_alignment);

  // Only -fno-inline puts this on the entry. It is meant for the host's debugger, not for each function.
  if (kernel.entry->hasFnAttribute(llvm::Attribute::NoInline)) {
    for (llvm::Function& function : *kernel.module) function.removeFnAttr(llvm::Attribute::NoInline);
  }
  kernel.entry->setAttributes({});
  kernel.entry->addParamAttrs(0, closure);
  kernel.entry->setConvergent();
  kernel.entry->setDoesNotThrow();
}

}  // namespace spoke::codegen
