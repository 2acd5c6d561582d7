#include "codegen/ptx/c_library.hpp"

#include "codegen/core/builtins.hpp"

#include <llvm/Analysis/ValueTracking.h>

namespace spoke::codegen::ptx {
namespace {

using llvm::CallInst;
using llvm::Value;
using builder_type = llvm::IRBuilder<>;

/// CUDA's printf lacks the lengths `z`, `j` and `t`, which all mean `l` here.
Value* format_for_cuda(builder_type& builder, Value* format) {
  llvm::StringRef text;
  if (!llvm::getConstantStringInfo(format, text)) return format;
  std::string rewritten = text.str();
  for (std::size_t at = text.find('%'); at < text.size(); at = text.find('%', at + 1)) {
    at = text.find_first_not_of("-+ #.*0123456789", at + 1);
    if (at >= text.size()) break;
    if (llvm::StringRef("zjt").contains(text[at])) rewritten[at] = 'l';
  }
  return rewritten == text ? format : builder.CreateGlobalString(rewritten);
}

/// vprintf takes the arguments in a buffer, each at its own alignment.
Value* print(builder_type& builder, CallInst& call) {
  llvm::SmallVector<llvm::Type*> types;
  for (const Value* argument : llvm::drop_begin(call.args())) types.push_back(argument->getType());
  auto* layout = llvm::StructType::get(call.getContext(), types);
  llvm::AllocaInst* buffer = builder_type(&call.getFunction()->front().front()).CreateAlloca(layout);
  buffer->setAlignment(llvm::Align(alignof(double)));
  for (const auto [index, argument] : llvm::enumerate(llvm::drop_begin(call.args()))) {
    builder.CreateStore(argument, builder.CreateStructGEP(layout, buffer, index));
  }
  llvm::Type* pointer = builder.getPtrTy();
  return builder.CreateCall(
      call.getModule()->getOrInsertFunction("vprintf", call.getType(), pointer, pointer),
      {format_for_cuda(builder, call.getArgOperand(0)), buffer});
}

Value* fail_assertion(builder_type& builder, CallInst& call) {
  llvm::Type* pointer = builder.getPtrTy();
  llvm::SmallVector<Value*> arguments(call.args());
  arguments.push_back(builder.getInt64(sizeof(char)));
  return builder.CreateCall(
      call.getModule()->getOrInsertFunction("__assertfail", builder.getVoidTy(), pointer, pointer,
                                            builder.getInt32Ty(), pointer, builder.getInt64Ty()),
      arguments);
}

}  // namespace

void lower_c_library(kernel_module& kernel) {
  replace_calls(*kernel.module, "printf", print);
  replace_calls(*kernel.module, "__assert_fail", fail_assertion);
  replace_calls(*kernel.module, "abort", [](builder_type& builder, CallInst&) {
    return builder.CreateIntrinsic(llvm::Intrinsic::trap, {});
  });
}

}  // namespace spoke::codegen::ptx
