#include "codegen/spirv/instructions.hpp"

#include "codegen/core/functions.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>

namespace spoke::codegen::spirv {
namespace {

/// The back end reads arguments' types from a name mangled as in C++.
std::string mangle(const llvm::Type* type, const llvm::Type* pointee) {
  if (type->isPointerTy()) {
    const unsigned space = type->getPointerAddressSpace();
    return (space == private_space ? "P" : "PU3AS" + std::to_string(space)) + mangle(pointee, nullptr);
  }
  const bool real = type->isFloatingPointTy();
  switch (type->getScalarSizeInBits()) {
    case 1: return "b";
    case 8: return "c";
    case 16: return real ? "Dh" : "s";
    case 32: return real ? "f" : "i";
    default: return real ? "d" : "l";
  }
}

}  // namespace

llvm::CallInst* instruction(builder_type& builder, const llvm::Twine& name, llvm::Type* result,
                            llvm::ArrayRef<llvm::Value*> arguments, llvm::Type* pointee) {
  const std::string plain = ("__spirv_" + name).str();
  std::string symbol = "_Z" + std::to_string(plain.size()) + plain + (arguments.empty() ? "v" : "");
  llvm::SmallVector<llvm::Type*> types;
  for (const llvm::Value* argument : arguments) {
    types.push_back(argument->getType());
    symbol += mangle(argument->getType(), pointee);
  }
  llvm::Module& module = *builder.GetInsertBlock()->getModule();
  llvm::CallInst* call = builder.CreateCall(
      module.getOrInsertFunction(symbol, llvm::FunctionType::get(result, types, false)), arguments);
  call->setCallingConv(llvm::CallingConv::SPIR_FUNC);
  call->getCalledFunction()->setCallingConv(llvm::CallingConv::SPIR_FUNC);
  call->setDoesNotThrow();
  return call;
}

llvm::CallInst* pure_instruction(builder_type& builder, const llvm::Twine& name, llvm::Type* result,
                                 llvm::ArrayRef<llvm::Value*> arguments) {
  llvm::CallInst* call = instruction(builder, name, result, arguments);
  call->setDoesNotAccessMemory();
  call->addFnAttr(llvm::Attribute::WillReturn);
  return call;
}

llvm::Value* load_parameter(builder_type& builder, llvm::Type* type, std::size_t offset) {
  llvm::Value* parameters = builder.GetInsertBlock()->getParent()->getArg(0);
  return builder.CreateLoad(type, builder.CreateInBoundsPtrAdd(parameters, builder.getInt64(offset)));
}

std::vector<llvm::Instruction*> instructions_in_order(const kernel_module& kernel) {
  std::vector<llvm::Instruction*> found;
  for (llvm::Function* function : defined_functions(*kernel.module)) {
    for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(function))
      llvm::append_range(found, llvm::make_pointer_range(*block));
  }
  return found;
}

void rewrite(kernel_module& kernel,
             llvm::function_ref<llvm::Value*(builder_type&, llvm::Instruction&)> lower) {
  for (llvm::Instruction* old : instructions_in_order(kernel)) {
    builder_type builder(old);
    if (llvm::isa<llvm::FPMathOperator>(old)) builder.setFastMathFlags(old->getFastMathFlags());
    llvm::Value* replacement = lower(builder, *old);
    if (!replacement) continue;
    // Even without uses, since a value handle may still follow it.
    if (old->getType() == replacement->getType()) old->replaceAllUsesWith(replacement);
    old->eraseFromParent();
  }
}

}  // namespace spoke::codegen::spirv
