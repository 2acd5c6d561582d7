#include "codegen/cpu/maths/shared_maths.hpp"

#include "codegen/core/functions.hpp"
#include "codegen/cpu/maths/vector_maths.hpp"

namespace spoke::codegen::cpu {

using namespace llvm;

/// Each takes some 3 ms to compile.
constexpr std::size_t most_inlined_calls = 64;

void share_maths(Module& module) {
  std::vector<Instruction*> calls = all_instructions(module);
  std::erase_if(calls, [](const Instruction* instruction) { return !has_vector_maths(*instruction); });
  if (calls.size() <= most_inlined_calls) return;

  DenseMap<Function*, Function*> wrappers;
  for (Instruction* instruction : calls) {
    auto& call = cast<CallInst>(*instruction);
    Function* maths = call.getCalledFunction();
    Function*& wrapper = wrappers[maths];
    if (!wrapper) {
      wrapper = Function::Create(maths->getFunctionType(), GlobalValue::InternalLinkage,
                                 "shared." + maths->getName(), module);
      wrapper->setAttributes(maths->getAttributes());
      wrapper->addFnAttr(kept_attribute);
      wrapper->addFnAttr(Attribute::NoInline);
      IRBuilder<> builder(BasicBlock::Create(module.getContext(), "", wrapper));
      builder.CreateRet(builder.CreateCall(maths, SmallVector<Value*>(make_pointer_range(wrapper->args()))));
    }
    call.setCalledFunction(wrapper);
  }
}

}  // namespace spoke::codegen::cpu
