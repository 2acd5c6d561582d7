#include "codegen/cpu/scalar/source_lines.hpp"

#include "codegen/core/functions.hpp"
#include "codegen/core/user_line.hpp"

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>

namespace spoke::codegen::cpu {

using namespace llvm;

DISubprogram* keep_user_lines(Function& body, StringRef name) {
  std::vector<std::pair<Instruction*, const DILocation*>> lines;
  for (Instruction& instruction : instructions(body)) {
    if (const DILocation* line = user_line(instruction.getDebugLoc())) lines.emplace_back(&instruction, line);
  }
  stripDebugInfo(body);
  if (lines.empty()) return nullptr;

  const DISubprogram* first = lines.front().second->getScope()->getSubprogram();
  DIBuilder builder(*body.getParent(), false, first->getUnit());
  DISubprogram* scope = builder.createFunction(
      first->getFile(), name, "", first->getFile(), first->getLine(),
      builder.createSubroutineType(builder.getOrCreateTypeArray({})), first->getLine(), DINode::FlagZero,
      DISubprogram::SPFlagDefinition | DISubprogram::SPFlagOptimized);
  builder.finalizeSubprogram(scope);
  for (Instruction& instruction : instructions(body)) {
    if (kept_callee(instruction)) instruction.setDebugLoc(DILocation::get(body.getContext(), 0, 0, scope));
  }
  for (const auto& [instruction, line] : lines) {
    instruction->setDebugLoc(DILocation::get(body.getContext(), line->getLine(), line->getColumn(),
                                             builder.createLexicalBlockFile(scope, line->getFile())));
  }
  return scope;
}

}  // namespace spoke::codegen::cpu
