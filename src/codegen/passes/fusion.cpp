#include "codegen/passes/fusion.hpp"

#include "codegen/core/errors.hpp"
#include "codegen/passes/closure.hpp"
#include "codegen/passes/inline.hpp"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace spoke::codegen {
namespace {

using namespace llvm;

std::unique_ptr<Module> settled_part(kernel_module& whole, const format::fused_part& given,
                                     function_ref<void(kernel_module&)> settle, const std::string& name) {
  format::job job{whole.job.target, whole.job.variant, given.kernel, {}, given.bindings};
  for (const std::uint32_t unit : given.units) job.bitcode.push_back(whole.job.bitcode[unit]);
  kernel_module part(job, whole.home);
  settle(part);
  part.entry->setName(name);
  // What it says of its closure holds only while it runs.
  part.entry->setAttributes({});
  StripDebugInfo(*part.module);
  return std::move(part.module);
}

void load_repeats_once(kernel_module& kernel) {
  for (const auto& [load, field] : field_loads(kernel)) {
    for (const format::fused_part& part : kernel.job.parts) {
      const auto repeat = std::ranges::find(part.repeats, field.offset, &format::fused_part::repeat::offset);
      if (repeat == part.repeats.end() || !load->getType()->isPointerTy()) continue;
      IRBuilder<> builder(load);
      load->setOperand(
          0, builder.CreateInBoundsPtrAdd(kernel.entry->getArg(0), builder.getInt64(repeat->original)));
    }
  }
}

}  // namespace

void load_fused_kernel(kernel_module& kernel, function_ref<void(kernel_module&)> settle) {
  std::vector<std::string> names;
  for (const format::fused_part& part : kernel.job.parts) {
    names.push_back("part." + std::to_string(names.size()));
    std::unique_ptr<Module> module = settled_part(kernel, part, settle, names.back());
    if (!kernel.module) {
      kernel.module = std::move(module);
    } else if (Linker::linkModules(*kernel.module, std::move(module))) {
      kernel.refuse("cannot link its parts");
    }
  }

  kernel.entry = Function::Create(kernel.module->getFunction(names.front())->getFunctionType(),
                                  GlobalValue::ExternalLinkage, kernel.job.kernel.symbol, *kernel.module);
  describe_entry(kernel);
  IRBuilder<> builder(BasicBlock::Create(kernel.context, "", kernel.entry));
  std::vector<CallInst*> calls;
  for (const auto [part, name] : zip(kernel.job.parts, names)) {
    calls.push_back(builder.CreateCall(
        kernel.module->getFunction(name),
        builder.CreateInBoundsPtrAdd(kernel.entry->getArg(0), builder.getInt64(part.offset))));
  }
  builder.CreateRetVoid();
  for (CallInst* call : calls) {
    Function* part = call->getCalledFunction();
    InlineFunctionInfo unused;
    invariant(InlineFunction(*call, unused).isSuccess(), "a part of a fused kernel can be inlined");
    part->eraseFromParent();
  }
  load_repeats_once(kernel);
  kernel.run_llvm_passes("function(early-cse,simplifycfg)");
}

}  // namespace spoke::codegen
