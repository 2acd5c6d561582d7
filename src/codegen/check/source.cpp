#include "codegen/check/source.hpp"

#include "codegen/core/user_line.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/Path.h>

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

std::vector<Instruction*> places_of_doubtful_use(llvm::LoadInst& load) {
  llvm::SmallSetVector<Instruction*, 8> derived;
  llvm::SmallSetVector<Instruction*, 4> places;
  derived.insert(&load);
  for (std::size_t next = 0; next < derived.size(); ++next) {
    for (const llvm::Use& use : derived[next]->uses()) {
      auto* user = llvm::cast<Instruction>(use.getUser());
      if (const auto* phi = llvm::dyn_cast<llvm::PHINode>(user))
        user = phi->getIncomingBlock(use)->getTerminator();
      if (user->getParent() != load.getParent()) {
        places.insert(&*user->getParent()->getFirstInsertionPt());
      } else if (llvm::isa<llvm::CastInst, llvm::BinaryOperator, llvm::UnaryOperator>(user)) {
        derived.insert(user);
      } else {
        return {};
      }
    }
  }
  return {places.begin(), places.end()};
}

std::string user_location(const Instruction& instruction) {
  // A load that LLVM has moved into a branch has no line of its own.
  const Instruction* placed = &instruction;
  while (!placed->getDebugLoc() && !placed->isTerminator()) placed = placed->getNextNode();

  const llvm::DILocation* line = user_line(placed->getDebugLoc());
  if (line == nullptr) return "";
  llvm::SmallString<128> file = line->getFilename();
  if (llvm::sys::path::is_absolute(line->getDirectory()))
    llvm::sys::path::make_absolute(line->getDirectory(), file);
  llvm::sys::path::remove_dots(file, /*remove_dot_dot=*/true);
  return (file + ":" + llvm::Twine(line->getLine())).str();
}

}  // namespace spoke::codegen::check
