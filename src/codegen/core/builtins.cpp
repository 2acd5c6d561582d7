#include "codegen/core/builtins.hpp"

#include <llvm/IR/Module.h>

namespace spoke::codegen {
namespace {

constexpr llvm::StringLiteral symbols[] = {
#define SPOKE_SYMBOL(name) ("__spoke_" #name),
    SPOKE_FOR_EACH_BUILTIN(SPOKE_SYMBOL)
#undef SPOKE_SYMBOL
};

}  // namespace

llvm::StringRef symbol_of(builtin which) { return symbols[static_cast<int>(which)]; }

llvm::StringRef name_of(native_op operation) {
  static constexpr llvm::StringLiteral names[] = {"sin", "cos",  "tan",   "exp",  "exp2",  "exp10",
                                                  "log", "log2", "log10", "sqrt", "rsqrt", "recip"};
  const auto index = static_cast<std::size_t>(operation);
  if (index >= std::size(names)) refuse("a kernel uses a native function that does not exist");
  return names[index];
}

std::optional<builtin> builtin_of(const llvm::Value& value) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&value);
  const auto* function = call ? call->getCalledFunction() : llvm::dyn_cast<llvm::Function>(&value);
  if (!function || !function->getName().starts_with("__spoke_")) return std::nullopt;
  const auto* found = llvm::find(symbols, function->getName());
  if (found == std::end(symbols)) return std::nullopt;
  return static_cast<builtin>(found - symbols);
}

std::vector<llvm::CallInst*> calls_to(llvm::Module& module, llvm::StringRef symbol) {
  std::vector<llvm::CallInst*> calls;
  if (llvm::Function* function = module.getFunction(symbol)) {
    for (llvm::User* user : function->users()) {
      if (auto* call = llvm::dyn_cast<llvm::CallInst>(user)) calls.push_back(call);
    }
  }
  return calls;
}

std::vector<llvm::CallInst*> calls_to(llvm::Module& module, builtin which) {
  return calls_to(module, symbol_of(which));
}

bool calls_any(llvm::Module& module, std::initializer_list<builtin> builtins) {
  return llvm::any_of(builtins, [&](builtin which) { return !calls_to(module, which).empty(); });
}

void replace_calls(llvm::Module& module, llvm::StringRef symbol, lowering lower) {
  for (llvm::CallInst* call : calls_to(module, symbol)) {
    llvm::IRBuilder<> builder(call);
    if (llvm::isa<llvm::FPMathOperator>(call)) builder.setFastMathFlags(call->getFastMathFlags());
    llvm::Value* replacement = lower(builder, *call);
    if (!call->use_empty()) call->replaceAllUsesWith(replacement);
    call->eraseFromParent();
  }
}

void replace_calls(llvm::Module& module, builtin which, lowering lower) {
  replace_calls(module, symbol_of(which), lower);
}

llvm::Function* declare_pure(llvm::IRBuilderBase& builder, llvm::StringRef symbol, llvm::Type* result,
                             llvm::ArrayRef<llvm::Type*> parameters) {
  llvm::Module& module = *builder.GetInsertBlock()->getModule();
  auto* function = llvm::cast<llvm::Function>(
      module.getOrInsertFunction(symbol, llvm::FunctionType::get(result, parameters, false)).getCallee());
  function->setDoesNotAccessMemory();
  function->setDoesNotThrow();
  function->setWillReturn();
  function->setNoSync();
  return function;
}

}  // namespace spoke::codegen
