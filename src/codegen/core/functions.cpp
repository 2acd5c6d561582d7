#include "codegen/core/functions.hpp"

#include <llvm/Analysis/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

namespace spoke::codegen {

using namespace llvm;

Function* kept_callee(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  Function* callee = call ? call->getCalledFunction() : nullptr;
  return callee && !callee->isIntrinsic() && is_kept(*callee) ? callee : nullptr;
}

bool has_back_edge(const Function& function) {
  SmallVector<std::pair<const BasicBlock*, const BasicBlock*>> back_edges;
  FindFunctionBackedges(function, back_edges);
  return !back_edges.empty();
}

std::vector<Function*> defined_functions(Module& module) {
  std::vector<Function*> found;
  for (Function& function : module) {
    if (!function.isDeclaration()) found.push_back(&function);
  }
  return found;
}

std::vector<Function*> kept_functions(Module& module) {
  std::vector<Function*> found = defined_functions(module);
  std::erase_if(found, [](const Function* function) { return !is_kept(*function); });
  return found;
}

std::vector<Instruction*> all_instructions(Module& module) {
  std::vector<Instruction*> found;
  for (Function& function : module) append_range(found, make_pointer_range(instructions(function)));
  return found;
}

function_set functions_reaching(Module& module, function_ref<bool(const Instruction&)> is_wanted) {
  function_set found;
  for (Function& function : module) {
    if (any_of(instructions(function), is_wanted)) found.insert(&function);
  }
  for (std::size_t next = 0; next < found.size(); ++next) {
    for (User* user : found[next]->users()) {
      if (auto* call = dyn_cast<CallInst>(user)) found.insert(call->getFunction());
    }
  }
  return found;
}

Function* with_parameter(Function& old, Type* type) {
  SmallVector<Type*> parameters(old.getFunctionType()->params());
  parameters.push_back(type);
  Function* longer = Function::Create(FunctionType::get(old.getReturnType(), parameters, false),
                                      old.getLinkage(), "", old.getParent());
  longer->copyAttributesFrom(&old);
  longer->takeName(&old);
  longer->setSubprogram(old.getSubprogram());
  old.setSubprogram(nullptr);
  longer->splice(longer->end(), &old);
  for (Argument& given : old.args()) given.replaceAllUsesWith(longer->getArg(given.getArgNo()));
  return longer;
}

}  // namespace spoke::codegen
