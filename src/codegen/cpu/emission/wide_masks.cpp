#include "codegen/cpu/emission/wide_masks.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>

namespace spoke::codegen::cpu {

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

class mask_widener : IRBuilder<> {
public:
  mask_widener(Function& function, unsigned lanes)
      : IRBuilder<>(function.getContext()),
        lanes_(lanes),
        register_type_(FixedVectorType::get(getInt32Ty(), lanes)) {
    for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function)) {
      for (Instruction& instruction : *block) {
        if (registers_in(instruction) != 0) masks_.push_back(&instruction);
      }
    }
  }

  void run() {
    std::vector<Use*> uses;
    for (Instruction* mask : masks_) append_range(uses, make_pointer_range(mask->uses()));
    for (Instruction* mask : masks_) {
      SetInsertPoint(isa<PHINode>(mask) ? mask : mask->getNextNode());
      registers widened;
      for (unsigned index = 0; index < registers_in(*mask); ++index) widened.push_back(widen(*mask, index));
      widened_[mask] = widened;
    }
    for (Instruction* mask : masks_) {
      if (auto* phi = dyn_cast<PHINode>(mask)) connect(*phi);
    }
    for (Use* use : uses) {
      if (!isa<PHINode>(use->getUser())) serve(*use);
    }
  }

private:
  using registers = SmallVector<Value*, 4>;

  /// 0 unless the value is a mask that fills whole registers.
  unsigned registers_in(const Value& value) const {
    const auto* type = dyn_cast<FixedVectorType>(value.getType());
    return type && type->isIntOrIntVectorTy(1) && type->getNumElements() % lanes_ == 0
               ? type->getNumElements() / lanes_
               : 0;
  }

  Value* slice(Value* vector, unsigned index) {
    return CreateShuffleVector(vector, createSequentialMask(index * lanes_, lanes_, 0));
  }

  Value* part(Value* mask, unsigned index) {
    const auto known = widened_.find(mask);
    return known != widened_.end() ? known->second[index] : CreateSExt(slice(mask, index), register_type_);
  }

  Value* widen(Instruction& mask, unsigned index) {
    Value* left = nullptr;
    Value* right = nullptr;
    if (isa<PHINode>(mask)) return CreatePHI(register_type_, 2);
    if (isa<FreezeInst>(mask)) return CreateFreeze(part(mask.getOperand(0), index));
    if (match(&mask, m_LogicalAnd(m_Value(left), m_Value(right))))
      return CreateAnd(part(left, index), CreateFreeze(part(right, index)));
    if (match(&mask, m_LogicalOr(m_Value(left), m_Value(right))))
      return CreateOr(part(left, index), CreateFreeze(part(right, index)));
    if (match(&mask, m_Xor(m_Value(left), m_Value(right))))
      return CreateXor(part(left, index), part(right, index));
    if (const auto* comparison = dyn_cast<CmpInst>(&mask)) {
      return CreateSExt(CreateCmp(comparison->getPredicate(), slice(mask.getOperand(0), index),
                                  slice(mask.getOperand(1), index)),
                        register_type_);
    }
    return CreateSExt(slice(&mask, index), register_type_);
  }

  void connect(PHINode& phi) {
    for (const auto& [value, block] : zip(phi.incoming_values(), phi.blocks())) {
      SetInsertPoint(block->getTerminator());
      for (const auto& [index, own] : enumerate(widened_.at(&phi)))
        cast<PHINode>(own)->addIncoming(part(value, index), block);
    }
  }

  void serve(Use& use) {
    auto* user = cast<Instruction>(use.getUser());
    const registers& parts = widened_.at(use.get());
    SetInsertPoint(user);
    if (!isa<BitCastInst>(user) || !user->getType()->isIntegerTy()) {
      use.set(CreateIsNeg(parts.size() == 1 ? parts.front() : concatenateVectors(*this, parts)));
      return;
    }
    Value* bits = Constant::getNullValue(user->getType());
    for (const auto& [index, own] : enumerate(parts)) {
      Value* own_bits = CreateZExt(CreateBitCast(CreateIsNeg(own), getIntNTy(lanes_)), user->getType());
      bits = CreateOr(CreateShl(own_bits, index * lanes_), bits);
    }
    user->replaceAllUsesWith(bits);
  }

  const unsigned lanes_;
  Type* register_type_;
  std::vector<Instruction*> masks_;
  DenseMap<Value*, registers> widened_;
};

}  // namespace

void widen_masks(Function& function, const processor& cpu) { mask_widener(function, cpu.lanes()).run(); }

}  // namespace spoke::codegen::cpu
