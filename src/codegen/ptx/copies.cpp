#include "codegen/ptx/copies.hpp"

#include "codegen/core/functions.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

namespace spoke::codegen::ptx {
namespace {

using namespace llvm;

constexpr std::uint64_t widest_access = 16;
constexpr std::uint64_t most_accesses = 8;

void expand(MemTransferInst& copy, std::uint64_t bytes) {
  const Align step(
      MinAlign(std::min(copy.getSourceAlign().valueOrOne(), copy.getDestAlign().valueOrOne()).value(),
               bytes | widest_access));
  if (bytes > most_accesses * step.value()) return;
  IRBuilder<> builder(&copy);
  Type* type = builder.getIntNTy(8 * std::min<std::uint64_t>(step.value(), 4));
  if (step > 4) type = FixedVectorType::get(type, step.value() / 4);
  const auto at = [&](Value* start, std::size_t index) {
    return builder.CreateConstInBoundsGEP1_64(type, start, index);
  };
  const auto keep_scopes = [&](Instruction* access) {
    access->copyMetadata(copy, {LLVMContext::MD_alias_scope, LLVMContext::MD_noalias});
    return access;
  };
  SmallVector<Value*> pieces;
  while (pieces.size() * step.value() < bytes)
    pieces.push_back(
        keep_scopes(builder.CreateAlignedLoad(type, at(copy.getRawSource(), pieces.size()), step)));
  for (const auto& [index, piece] : enumerate(pieces))
    keep_scopes(builder.CreateAlignedStore(piece, at(copy.getRawDest(), index), step));
  copy.eraseFromParent();
}

}  // namespace

void expand_short_copies(kernel_module& kernel) {
  // Variables and the closure may yet become registers, field by field.
  const auto is_private = [](const Value* pointer) {
    return isa<AllocaInst, Argument>(getUnderlyingObject(pointer, 0));
  };
  for (Instruction* instruction : all_instructions(*kernel.module)) {
    auto* copy = dyn_cast<MemTransferInst>(instruction);
    if (!copy || copy->isVolatile() || is_private(copy->getRawSource()) || is_private(copy->getRawDest()))
      continue;
    if (const auto* length = dyn_cast<ConstantInt>(copy->getLength())) expand(*copy, length->getZExtValue());
  }
}

}  // namespace spoke::codegen::ptx
