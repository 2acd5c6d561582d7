#include "codegen/core/functions.hpp"
#include "codegen/spirv/steps.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Instructions.h>

namespace spoke::codegen::spirv {

void pin_wide_private_arrays(kernel_module& kernel) {
  bool has_bytes = false;
  std::vector<llvm::Instruction*> wide;
  for (llvm::Instruction* access : all_instructions(*kernel.module)) {
    const llvm::Value* pointer = llvm::getLoadStorePointerOperand(access);
    if (!pointer || !llvm::isa<llvm::AllocaInst>(llvm::getUnderlyingObject(pointer, 0))) continue;
    const std::uint64_t bytes =
        access->getDataLayout().getTypeStoreSize(llvm::getLoadStoreType(access)->getScalarType());
    has_bytes |= bytes == 1;
    if (bytes == 8) wide.push_back(access);
  }
  if (!has_bytes) return;
  for (llvm::Instruction* access : wide) {
    if (auto* load = llvm::dyn_cast<llvm::LoadInst>(access)) {
      load->setVolatile(true);
    } else {
      llvm::cast<llvm::StoreInst>(access)->setVolatile(true);
    }
  }
}

}  // namespace spoke::codegen::spirv
