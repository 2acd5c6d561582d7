#include "codegen/gpu/entry.hpp"

#include "codegen/core/functions.hpp"
#include "codegen/passes/launch_values.hpp"
#include "codegen/passes/local_variables.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

namespace spoke::codegen {

void refuse_host_features(const kernel_module& kernel) {
  const std::vector<llvm::Instruction*> all = all_instructions(*kernel.module);
  for (const llvm::Instruction& instruction : llvm::make_pointee_range(all)) {
    const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (variable && !variable->isStaticAlloca()) {
      kernel.refuse("an array's size is not a constant; give it a fixed size, or use local memory", variable);
    }
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    const llvm::Function* callee = call ? call->getCalledFunction() : nullptr;
    if (callee && callee->isTargetIntrinsic()) {
      kernel.refuse("it uses " + callee->getName() + ", which only the host's processor has", call);
    }
    if (instruction.getType()->isX86_FP80Ty() || instruction.getType()->isFP128Ty()) {
      kernel.refuse("it uses long double, which this device lacks; use double", &instruction);
    }
  }
}

llvm::BranchInst* guard_entry(llvm::Function& function) {
  llvm::BasicBlock* body = &function.front();
  auto* start = llvm::BasicBlock::Create(function.getContext(), "start", &function, body);
  auto* outside = llvm::BasicBlock::Create(function.getContext(), "outside", &function);
  llvm::IRBuilder<>(outside).CreateRetVoid();
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(*body)) {
    if (llvm::isa<llvm::AllocaInst>(instruction)) instruction.moveBefore(*start, start->end());
  }
  llvm::IRBuilder<> builder(start);
  return builder.CreateCondBr(builder.getTrue(), body, outside);
}

unsigned axes_in_use(kernel_module& kernel) {
  unsigned axes = 1;
  for (const builtin which : {builtin::global_id, builtin::group_id}) {
    for (const llvm::CallInst* call : calls_to(*kernel.module, which))
      axes = std::max(axes, *constant_argument<unsigned>(*call, 0) + 1);
  }
  return axes;
}

llvm::Value* is_in_range(llvm::IRBuilderBase& builder, unsigned axes, value_by_axis global_id,
                         value_by_axis global_size) {
  llvm::Value* inside = builder.getTrue();
  for (unsigned axis = 0; axis < axes; ++axis)
    inside = builder.CreateAnd(builder.CreateICmpULT(global_id(axis), global_size(axis)), inside);
  return inside;
}

llvm::Value* rank_in_group(llvm::IRBuilderBase& builder, value_by_axis local_id, value_by_axis local_size) {
  llvm::Value* rank = local_id(2);
  for (const unsigned axis : {1, 0})
    rank = builder.CreateNUWAdd(builder.CreateNUWMul(rank, local_size(axis)), local_id(axis));
  return builder.CreateTrunc(rank, builder.getInt32Ty());
}

void lower_memory(kernel_module& kernel, llvm::IRBuilderBase& start, llvm::Value* local) {
  if (local)
    kernel.facts.static_local_bytes =
        llvm::alignTo(place_local_variables(start, local), local_memory_alignment);
  lower_launch_memory(
      kernel, [&](llvm::IRBuilder<>&) { return kernel.entry->getArg(0); },
      [&](llvm::IRBuilder<>& builder) {
        invariant(local != nullptr, "a kernel that uses local memory has some");
        return builder.CreateInBoundsPtrAdd(local, builder.getInt64(kernel.facts.static_local_bytes));
      });
}

void mark_closure_pointers(llvm::Function& function, unsigned global_space) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
    if (!load || load->getType() != llvm::PointerType::get(function.getContext(), 0)) continue;
    const llvm::Value* source = llvm::getUnderlyingObject(load->getPointerOperand(), 0);
    // A parameter in another address space is local memory, which may hold any pointer.
    if (!llvm::isa<llvm::Argument>(source) || source->getType()->getPointerAddressSpace() != 0) continue;
    llvm::IRBuilder<> builder(load->getNextNode());
    auto* global =
        llvm::cast<llvm::Instruction>(builder.CreateAddrSpaceCast(load, builder.getPtrTy(global_space)));
    load->replaceAllUsesWith(builder.CreateAddrSpaceCast(global, load->getType()));
    global->setOperand(0, load);
  }
}

}  // namespace spoke::codegen
