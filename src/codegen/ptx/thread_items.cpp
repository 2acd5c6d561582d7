#include "codegen/ptx/thread_items.hpp"

#include "codegen/core/builtins.hpp"

namespace spoke::codegen::ptx {
namespace {

std::string symbol_of(const char* what, item_source source) {
  return std::string("spoke.") + what + std::to_string(static_cast<int>(source));
}

void replace_by(llvm::Instruction& placeholder, unsigned value) {
  placeholder.replaceAllUsesWith(llvm::ConstantInt::get(placeholder.getType(), value));
  placeholder.eraseFromParent();
}

}  // namespace

thread_items add_placeholders(llvm::IRBuilder<>& builder, item_source source) {
  const auto add = [&](const char* what) {
    llvm::Module& module = *builder.GetInsertBlock()->getModule();
    llvm::CallInst* call =
        builder.CreateCall(module.getOrInsertFunction(symbol_of(what, source), builder.getInt32Ty()));
    call->setDoesNotAccessMemory();
    return call;
  };
  return {add("item_in_thread"), add("items_per_thread")};
}

thread_items placeholders_in(llvm::Function& function, item_source source) {
  const auto find = [&](const char* what) {
    const std::vector<llvm::CallInst*> calls = calls_to(*function.getParent(), symbol_of(what, source));
    return *std::ranges::find(calls, &function, [](llvm::CallInst* call) { return call->getFunction(); });
  };
  return {find("item_in_thread"), find("items_per_thread")};
}

llvm::Instruction& take_items(llvm::Function& function, item_source source, unsigned count) {
  const thread_items items = placeholders_in(function, source);
  replace_by(*items.count, count);
  return *items.number;
}

void take_one_item(llvm::Function& function, item_source source) {
  replace_by(take_items(function, source, 1), 0);
}

}  // namespace spoke::codegen::ptx
