#include "codegen/passes/hidden_parameters.hpp"

#include "codegen/core/builtins.hpp"
#include "codegen/passes/launch_geometry.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/ReplaceConstant.h>

namespace spoke::codegen {
namespace {

using namespace llvm;

bool asks_for_context(const Instruction& instruction) {
  using enum builtin;
  const std::optional<builtin> which = builtin_of(instruction);
  return which &&
         is_contained({global_id, global_size, local_id, local_size, group_id, group_count, sub_group_width,
                       sub_group_id, sub_group_lane, dynamic_local, scratch, workspace},
                      *which);
}

/// A builtin and its axis, if it takes one.
using question = std::pair<Function*, Value*>;

question question_of(const Instruction& instruction) {
  if (!asks_for_context(instruction)) return {};
  const auto& call = cast<CallInst>(instruction);
  return {call.getCalledFunction(), call.arg_empty() ? nullptr : call.getArgOperand(0)};
}

void pass_answer(kernel_module& kernel, question asked) {
  const auto asks = [&](const Instruction& instruction) { return question_of(instruction) == asked; };
  add_hidden_parameter(
      kernel, asked.first->getReturnType(), asks,
      [&](IRBuilder<>& builder) {
        return asked.second ? builder.CreateCall(asked.first, asked.second) : builder.CreateCall(asked.first);
      },
      [&](Function& function) {
        for (Instruction& instruction : make_early_inc_range(instructions(function))) {
          if (!asks(instruction)) continue;
          instruction.replaceAllUsesWith(last_parameter(function));
          instruction.eraseFromParent();
        }
      });
}

void pass_address(kernel_module& kernel, GlobalVariable& variable) {
  convertUsersOfConstantsToInstructions({&variable});
  add_hidden_parameter(
      kernel, variable.getType(),
      [&](const Instruction& instruction) { return is_contained(instruction.operand_values(), &variable); },
      [&](IRBuilder<>&) { return &variable; },
      [&](Function& function) {
        for (Instruction& instruction : instructions(function))
          instruction.replaceUsesOfWith(&variable, last_parameter(function));
      });
}

}  // namespace

void add_hidden_parameter(kernel_module& kernel, Type* type, function_ref<bool(const Instruction&)> needs,
                          function_ref<Value*(IRBuilder<>&)> make, function_ref<void(Function&)> use) {
  MapVector<Function*, Function*> successors;
  for (Function* function : functions_reaching(*kernel.module, needs)) {
    if (function != kernel.entry && function->hasLocalLinkage())
      successors[function] = with_parameter(*function, type);
  }
  for (const auto& [old, successor] : successors) {
    for (User* user : make_early_inc_range(old->users())) {
      auto& call = cast<CallInst>(*user);
      IRBuilder<> builder(&call);
      SmallVector<Value*> arguments(call.args());
      arguments.push_back(call.getFunction() == kernel.entry ? make(builder)
                                                             : last_parameter(*call.getFunction()));
      CallInst* longer = builder.CreateCall(successor, arguments);
      longer->setAttributes(call.getAttributes());
      longer->setCallingConv(call.getCallingConv());
      call.replaceAllUsesWith(longer);
      call.eraseFromParent();
    }
    old->eraseFromParent();
  }
  for (Function* successor : make_second_range(successors)) use(*successor);
}

void pass_context(kernel_module& kernel) {
  if (kept_functions(*kernel.module).empty()) return;
  // An axis is usually a constant that the inliner has not yet folded.
  kernel.run_llvm_passes("function(instsimplify)");
  fix_axes(kernel);
  SetVector<question> questions;
  for (Function* function : kept_functions(*kernel.module)) {
    for (const Instruction& instruction : make_filter_range(instructions(*function), asks_for_context))
      questions.insert(question_of(instruction));
  }
  for (const question& asked : questions) pass_answer(kernel, asked);
  for (GlobalVariable& variable : kernel.module->globals()) {
    if (is_local_variable(variable) || variable.getSection() == StringRef(format::device_section))
      pass_address(kernel, variable);
  }
}

}  // namespace spoke::codegen
