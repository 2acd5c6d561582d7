#include "codegen/ptx/switches.hpp"

#include "codegen/core/functions.hpp"

#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/IRBuilder.h>

namespace spoke::codegen::ptx {
namespace {

using llvm::BasicBlock;
using llvm::ConstantInt;
using llvm::SwitchInst;

constexpr unsigned fewest_cases = 3;
/// The search takes quadratic time.
constexpr unsigned most_cases = 64;

/// Where the paths from the other targets meet, or null if they do not.
BasicBlock* meeting_without(const BasicBlock* left_out, SwitchInst& choice,
                            const llvm::PostDominatorTree& tree) {
  std::optional<BasicBlock*> meeting;
  for (BasicBlock* target : llvm::successors(&choice)) {
    if (target == left_out || llvm::isa<llvm::UnreachableInst>(target->front())) continue;
    meeting = meeting ? tree.findNearestCommonDominator(*meeting, target) : target;
    if (!*meeting) break;
  }
  return meeting.value_or(nullptr);
}

/// The value of the one case without which the rest would meet sooner, or null.
ConstantInt* early_case(SwitchInst& choice, const llvm::PostDominatorTree& tree) {
  const BasicBlock* of_all = meeting_without(nullptr, choice, tree);
  for (BasicBlock* target : llvm::successors(&choice)) {
    ConstantInt* value = choice.findCaseDest(target);
    if (value && meeting_without(target, choice, tree) != of_all) return value;
  }
  return nullptr;
}

void test_first(SwitchInst& choice, ConstantInt* value) {
  const SwitchInst::CaseIt early = choice.findCaseValue(value);
  BasicBlock* target = early->getCaseSuccessor();
  BasicBlock* first = choice.getParent();
  BasicBlock* rest = first->splitBasicBlock(&choice);
  target->replacePhiUsesWith(rest, first);
  llvm::SwitchInstProfUpdateWrapper(choice).removeCase(early);
  first->getTerminator()->eraseFromParent();
  llvm::IRBuilder<> builder(first);
  builder.CreateCondBr(builder.CreateICmpEQ(choice.getCondition(), value), target, rest);
}

}  // namespace

void part_early_cases(kernel_module& kernel) {
  for (llvm::Function* function : defined_functions(*kernel.module)) {
    const llvm::PostDominatorTree tree(*function);
    std::vector<std::pair<SwitchInst*, ConstantInt*>> found;
    for (BasicBlock& block : *function) {
      auto* choice = llvm::dyn_cast<SwitchInst>(block.getTerminator());
      if (!choice || choice->getNumCases() < fewest_cases || choice->getNumCases() > most_cases) continue;
      if (ConstantInt* value = early_case(*choice, tree)) found.emplace_back(choice, value);
    }
    for (const auto [choice, value] : found) test_first(*choice, value);
  }
}

}  // namespace spoke::codegen::ptx
