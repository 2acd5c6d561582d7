#include "codegen/check/source.hpp"

#include "codegen/core/user_line.hpp"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace spoke::codegen::check {
namespace {

using llvm::Instruction;

constexpr llvm::StringLiteral source_read = "spoke.source_read";

bool leaves_its_variable(const llvm::GetElementPtrInst& address) {
  const llvm::DataLayout& layout = address.getDataLayout();
  llvm::APInt offset(64, 0);
  const auto* variable =
      llvm::dyn_cast<llvm::AllocaInst>(address.stripAndAccumulateConstantOffsets(layout, offset, true));
  const auto size = variable != nullptr ? variable->getAllocationSize(layout) : std::nullopt;
  return size && offset.uge(*size);
}

}  // namespace

void mark_source_reads(kernel_module& kernel) {
  for (llvm::Function& function : *kernel.module) {
    for (Instruction& instruction : llvm::instructions(function)) {
      if (!llvm::isa<llvm::LoadInst, llvm::MemTransferInst>(instruction)) continue;
      instruction.setMetadata(source_read, llvm::MDNode::get(kernel.context, {}));
    }
  }
}

bool is_source_read(const Instruction& instruction) { return instruction.hasMetadata(source_read); }

void keep_stray_accesses(kernel_module& kernel) {
  for (llvm::Function& function : *kernel.module) {
    for (Instruction& instruction : llvm::instructions(function)) {
      auto* address =
          llvm::dyn_cast_or_null<llvm::GetElementPtrInst>(llvm::getLoadStorePointerOperand(&instruction));
      if (address == nullptr || !leaves_its_variable(*address)) continue;
      llvm::Use& first_index = *address->idx_begin();
      first_index.set(new llvm::FreezeInst(first_index.get(), "", address->getIterator()));
    }
  }
}

std::string user_location(const Instruction& instruction) {
  // A load that LLVM has moved into a branch has no line of its own.
  const Instruction* placed = &instruction;
  while (!placed->getDebugLoc() && !placed->isTerminator()) placed = placed->getNextNode();

  const llvm::DILocation* line = user_line(placed->getDebugLoc());
  return line != nullptr ? (line->getFilename() + ":" + llvm::Twine(line->getLine())).str() : "";
}

}  // namespace spoke::codegen::check
