#include "codegen/passes/stack_guard.hpp"

#include "codegen/passes/hidden_parameters.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Support/FormatVariadic.h>

namespace spoke::codegen {
namespace {

using namespace llvm;

/// For the saved registers of the last frames, and for the assertion itself.
constexpr std::uint64_t spare_bytes = 4096;

/// The last parameter is the lowest address that the stack may reach, or 0 in the outermost recursive call.
void guard(kernel_module& kernel, Function& function, std::uint64_t bytes) {
  BasicBlock& start = function.getEntryBlock();
  IRBuilder<> builder(&start, start.begin());
  AllocaInst* marker = builder.CreateAlloca(builder.getInt8Ty());
  for (Instruction& variable : make_early_inc_range(start)) {
    if (isa<AllocaInst>(variable) && &variable != marker) variable.moveBefore(marker->getIterator());
  }
  BasicBlock* body = start.splitBasicBlock(marker->getNextNode());
  start.getTerminator()->eraseFromParent();
  builder.SetInsertPoint(&start);

  Argument* given = last_parameter(function);
  Value* here = builder.CreatePtrToInt(marker, given->getType());
  Value* floor = builder.CreateSelect(builder.CreateIsNull(given),
                                      builder.CreateSub(here, builder.getInt64(bytes)), given);
  given->replaceUsesWithIf(floor, [](const Use& use) { return isa<CallInst>(use.getUser()); });
  BasicBlock* overflow = BasicBlock::Create(kernel.context, "overflow", &function);
  builder.CreateCondBr(builder.CreateICmpSLT(builder.CreateSub(here, floor), builder.getInt64(0)), overflow,
                       body, MDBuilder(kernel.context).createUnlikelyBranchWeights());
  builder.SetInsertPoint(overflow);
  kernel.fail_when_run(builder, formatv("stack overflow: recursion needs more than SPOKE_STACK_KB={0} gives",
                                        kernel.job.variant.stack_kb));
}

}  // namespace

void guard_stack(kernel_module& kernel, unsigned factor) {
  const auto is_recursive = [](const Function& function) {
    return function.hasFnAttribute(recursive_attribute);
  };
  if (none_of(*kernel.module, is_recursive)) return;
  const std::uint64_t bytes = std::uint64_t{kernel.job.variant.stack_kb} * 1024 * factor;
  Type* address = Type::getInt64Ty(kernel.context);
  add_hidden_parameter(
      kernel, address,
      [&](const Instruction& instruction) { return is_recursive(*instruction.getFunction()); },
      [](IRBuilder<>& builder) { return builder.getInt64(0); },
      [&](Function& function) {
        function.removeFnAttr(Attribute::Memory);
        function.removeFnAttr(Attribute::WillReturn);
        if (is_recursive(function)) guard(kernel, function, bytes);
      });

  kernel.facts.recursion_bytes = bytes + spare_bytes;
  for (const Function* function : kept_functions(*kernel.module)) {
    for (const Instruction& instruction : instructions(*function)) {
      if (const auto* variable = dyn_cast<AllocaInst>(&instruction))
        kernel.facts.recursion_bytes +=
            variable->getAllocationSize(function->getDataLayout()).value_or(TypeSize::getZero());
    }
  }
}

}  // namespace spoke::codegen
