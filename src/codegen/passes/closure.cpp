#include "codegen/passes/closure.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/FormatVariadic.h>

#include <algorithm>

namespace spoke::codegen {
namespace {

std::vector<llvm::LoadInst*> closure_loads(const kernel_module& kernel) {
  std::vector<llvm::LoadInst*> loads;
  for (llvm::Instruction& instruction : llvm::instructions(*kernel.entry)) {
    auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
    if (load && llvm::getUnderlyingObject(load->getPointerOperand(), 0) == kernel.entry->getArg(0)) {
      loads.push_back(load);
    }
  }
  return loads;
}

}  // namespace

std::vector<field_load> field_loads(const kernel_module& kernel) {
  const llvm::DataLayout& layout = kernel.module->getDataLayout();
  std::vector<field_load> found;
  for (llvm::LoadInst* load : closure_loads(kernel)) {
    if (!load->getType()->isIntOrPtrTy()) continue;
    std::int64_t offset = 0;
    const llvm::Value* base =
        llvm::GetPointerBaseWithConstantOffset(load->getPointerOperand(), offset, layout);
    const std::uint64_t bytes = layout.getTypeStoreSize(load->getType());
    const bool inside = offset >= 0 && offset + bytes <= kernel.job.kernel.closure_size;
    if (base == kernel.entry->getArg(0) && inside && bytes <= sizeof(std::uint64_t)) {
      found.push_back({load, {static_cast<std::uint32_t>(offset), static_cast<std::uint32_t>(bytes)}});
    }
  }
  return found;
}

void mark_closure_loads(kernel_module& kernel) {
  // A pointer that was copied as part of a struct may arrive as an integer, which would hide its origin.
  for (llvm::LoadInst* load : closure_loads(kernel)) {
    if (!load->getType()->isIntegerTy(64)) continue;
    for (llvm::User* user : llvm::make_early_inc_range(load->users())) {
      auto* cast = llvm::dyn_cast<llvm::IntToPtrInst>(user);
      if (!cast) continue;
      llvm::IRBuilder<> builder(load);
      cast->replaceAllUsesWith(
          builder.CreateAlignedLoad(cast->getType(), load->getPointerOperand(), load->getAlign()));
      cast->eraseFromParent();
    }
  }
  for (llvm::LoadInst* load : closure_loads(kernel)) {
    load->setMetadata(llvm::LLVMContext::MD_invariant_load, llvm::MDNode::get(kernel.context, {}));
  }
}

void apply_known_fields(kernel_module& kernel) {
  const format::variant& variant = kernel.job.variant;
  for (const auto& [load, field] : field_loads(kernel)) {
    if (load->getType()->isPointerTy()) {
      const auto known = std::ranges::find(variant.pointers, field.offset, &format::known_pointer::offset);
      if (known == variant.pointers.end()) continue;
      auto* alignment = llvm::ConstantInt::get(llvm::Type::getInt64Ty(kernel.context), known->alignment);
      load->setMetadata(llvm::LLVMContext::MD_align,
                        llvm::MDNode::get(kernel.context, llvm::ConstantAsMetadata::get(alignment)));
      // Without this, LLVM drops the alignment when it moves the load.
      load->setMetadata(llvm::LLVMContext::MD_noundef, llvm::MDNode::get(kernel.context, {}));
      continue;
    }
    const auto known = std::ranges::find(variant.values, field, &format::known_value::field);
    if (known == variant.values.end()) continue;
    const llvm::APInt value = llvm::APInt(64, known->value).trunc(load->getType()->getIntegerBitWidth());
    load->replaceAllUsesWith(llvm::ConstantInt::get(kernel.context, value));
    load->eraseFromParent();
  }
  for (const format::known_value& known : variant.values) {
    kernel.report(llvm::formatv("specialised for the value {0} at byte {1} of the closure", known.value,
                                known.field.offset));
  }
}

}  // namespace spoke::codegen
