#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace spoke::ir {

/// Builds a failed assertion, which every target can report, and ends the block.
inline void fail_assertion(llvm::IRBuilderBase& builder, llvm::StringRef reason, llvm::StringRef file,
                           llvm::StringRef function) {
  llvm::Type* text = builder.getPtrTy();
  builder.CreateCall(builder.GetInsertBlock()->getModule()->getOrInsertFunction(
                         "__assert_fail", builder.getVoidTy(), text, text, builder.getInt32Ty(), text),
                     {builder.CreateGlobalString(reason), builder.CreateGlobalString(file),
                      builder.getInt32(0), builder.CreateGlobalString(function)});
  builder.CreateUnreachable();
}

}  // namespace spoke::ir
