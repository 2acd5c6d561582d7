#include "codegen/passes/accelerator.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

namespace spoke::codegen {

void refuse_host_features(const kernel_module& kernel) {
  for (const llvm::Instruction& instruction : llvm::instructions(*kernel.entry)) {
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

void mark_closure_pointers(llvm::Function& function, unsigned global_space) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
    if (!load || !load->getType()->isPointerTy()) continue;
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
