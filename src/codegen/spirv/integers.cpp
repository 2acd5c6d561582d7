// Integers of other widths come from users' __int128, from small structures that LLVM moves whole, and from
// its own narrowing of switches and widening of sums. Odd widths are first rounded up, then 128 bits are
// halved.
#include "codegen/spirv/instructions.hpp"
#include "codegen/spirv/steps.hpp"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/IntegerDivision.h>

namespace spoke::codegen::spirv {
namespace {

using llvm::Instruction;
using llvm::Value;
namespace intrinsic = llvm::Intrinsic;

bool is_odd(const llvm::Type* type) {
  if (!type->isIntegerTy() || type->isIntegerTy(1)) return false;
  return type->getIntegerBitWidth() < 8 || !llvm::isPowerOf2_32(type->getIntegerBitWidth());
}

bool is_wide(const llvm::Type* type) { return type->isIntegerTy() && type->getIntegerBitWidth() > 64; }

bool involves(const Instruction& operation, bool (*test)(const llvm::Type*)) {
  return test(operation.getType()) ||
         llvm::any_of(operation.operands(), [&](const Value* operand) { return test(operand->getType()); });
}

[[noreturn]] void refuse_operation(const kernel_module& kernel, const Instruction& operation) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&operation);
  kernel.refuse("SPIR-V cannot do '" +
                (call ? call->getCalledFunction()->getName() : operation.getOpcodeName()) +
                "' on an integer of this width; use one of 8, 16, 32 or 64 bits");
}

/// Turns a cast between an integer and a vector into a store and a load.
Value* cast_through_memory(builder_type& builder, Instruction& cast) {
  const std::uint64_t bytes = llvm::PowerOf2Ceil(cast.getDataLayout().getTypeStoreSize(cast.getType()));
  llvm::AllocaInst* room = builder_type(&cast.getFunction()->front().front())
                               .CreateAlloca(llvm::ArrayType::get(builder.getInt8Ty(), bytes));
  room->setAlignment(llvm::Align(bytes));
  builder.CreateAlignedStore(cast.getOperand(0), room, room->getAlign());
  return builder.CreateAlignedLoad(cast.getType(), room, room->getAlign());
}

/// Calls `visit(address, alignment, type, shift)` for the ordinary integers that cover a load or a store.
void for_each_piece(builder_type& builder, Instruction& access,
                    llvm::function_ref<void(Value*, llvm::Align, llvm::Type*, unsigned)> visit) {
  const unsigned bytes = access.getDataLayout().getTypeStoreSize(llvm::getLoadStoreType(&access));
  for (unsigned offset = 0, size = 0; offset < bytes; offset += size) {
    size = std::min(llvm::bit_floor(bytes - offset), 8U);
    visit(builder.CreateInBoundsPtrAdd(llvm::getLoadStorePointerOperand(&access), builder.getInt64(offset)),
          llvm::commonAlignment(llvm::getLoadStoreAlignment(&access), offset), builder.getIntNTy(size * 8),
          offset * 8);
  }
}

/// Does each operation on an odd integer in the next ordinary one. What remains of the odd value is a
/// truncation, which its users look through.
class widener {
public:
  explicit widener(const kernel_module& kernel) : kernel_(kernel) {}

  Value* lower(builder_type& builder, Instruction& operation) {
    if (!involves(operation, is_odd)) return nullptr;
    Value* result = compute(builder, operation);
    if (!result || !is_odd(operation.getType())) return result;
    return llvm::isa<llvm::Constant>(result)
               ? builder.CreateTrunc(result, operation.getType())
               : builder.Insert(new llvm::TruncInst(result, operation.getType()));
  }

  void finish_phis() {
    for (auto& [phi, incoming] : phis_) {
      for (auto& [block, value] : incoming) {
        const int earlier = phi->getBasicBlockIndex(block);
        builder_type builder(block->getTerminator());
        phi->addIncoming(earlier < 0 ? extend(builder, value, false) : phi->getIncomingValue(earlier), block);
      }
    }
  }

private:
  static llvm::Type* ordinary(llvm::Type* type) {
    if (!is_odd(type)) return type;
    return type->getWithNewBitWidth(std::max(llvm::bit_ceil(type->getIntegerBitWidth()), 8U));
  }

  static Value* extend(builder_type& builder, Value* value, bool is_signed) {
    llvm::Type* type = ordinary(value->getType());
    auto* truncation = llvm::dyn_cast<llvm::TruncInst>(value);
    if (type == value->getType() || !truncation) return builder.CreateIntCast(value, type, is_signed);
    const unsigned spare = type->getIntegerBitWidth() - value->getType()->getIntegerBitWidth();
    Value* raised = builder.CreateShl(truncation->getOperand(0), spare);
    return is_signed ? builder.CreateAShr(raised, spare) : builder.CreateLShr(raised, spare);
  }

  Value* compute(builder_type& builder, Instruction& operation) {
    llvm::Type* type = ordinary(operation.getType());
    const auto* comparison = llvm::dyn_cast<llvm::ICmpInst>(&operation);
    const bool is_signed = comparison
                               ? comparison->isSigned()
                               : llvm::is_contained<unsigned>(
                                     {Instruction::SDiv, Instruction::SRem, Instruction::AShr,
                                      Instruction::SExt, Instruction::SIToFP, Instruction::GetElementPtr},
                                     operation.getOpcode());
    const auto operand = [&](unsigned index) {
      return extend(builder, operation.getOperand(index), is_signed);
    };
    if (comparison) return builder.CreateICmp(comparison->getPredicate(), operand(0), operand(1));
    if (auto* binary = llvm::dyn_cast<llvm::BinaryOperator>(&operation)) {
      return builder.CreateBinOp(binary->getOpcode(), operand(0), operand(1));
    }
    if (llvm::isa<llvm::TruncInst, llvm::ZExtInst, llvm::SExtInst>(operation)) {
      return builder.CreateIntCast(operand(0), type, is_signed);
    }
    if (auto* cast = llvm::dyn_cast<llvm::CastInst>(&operation))
      return builder.CreateCast(cast->getOpcode(), operand(0), type);

    switch (operation.getOpcode()) {
      case Instruction::Select: return builder.CreateSelect(operation.getOperand(0), operand(1), operand(2));
      case Instruction::PHI: return start_phi(builder, llvm::cast<llvm::PHINode>(operation), type);
      case Instruction::Load: {
        Value* whole = llvm::ConstantInt::get(type, 0);
        for_each_piece(builder, operation,
                       [&](Value* address, llvm::Align alignment, llvm::Type* piece, unsigned shift) {
                         Value* part =
                             builder.CreateZExt(builder.CreateAlignedLoad(piece, address, alignment), type);
                         whole = builder.CreateOr(builder.CreateShl(part, shift), whole);
                       });
        return whole;
      }
      case Instruction::Store: {
        Value* whole = operand(0);
        for_each_piece(builder, operation,
                       [&](Value* address, llvm::Align alignment, llvm::Type* piece, unsigned shift) {
                         builder.CreateAlignedStore(
                             builder.CreateTrunc(builder.CreateLShr(whole, shift), piece), address,
                             alignment);
                       });
        return whole;
      }
      case Instruction::Switch:
        for (auto& choice : llvm::cast<llvm::SwitchInst>(operation).cases()) {
          choice.setValue(llvm::cast<llvm::ConstantInt>(extend(builder, choice.getCaseValue(), false)));
        }
        operation.setOperand(0, operand(0));
        return nullptr;
      default: refuse_operation(kernel_, operation);
    }
  }

  Value* start_phi(builder_type& builder, llvm::PHINode& old, llvm::Type* type) {
    auto& [phi, incoming] = phis_.emplace_back();
    phi = builder.CreatePHI(type, old.getNumIncomingValues());
    for (const auto [block, value] : llvm::zip(old.blocks(), old.incoming_values()))
      incoming.emplace_back(block, value.get());
    builder.SetInsertPoint(old.getParent()->getFirstNonPHIIt());
    return phi;
  }

  const kernel_module& kernel_;
  /// The handles follow values that are replaced later.
  std::vector<std::pair<llvm::PHINode*, std::vector<std::pair<llvm::BasicBlock*, llvm::WeakTrackingVH>>>>
      phis_;
};

/// Does each operation on 128 bits in two halves, and leaves the original unused.
class splitter {
public:
  explicit splitter(kernel_module& kernel)
      : kernel_(kernel), builder_(kernel.context), half_(builder_.getInt64Ty()) {}

  void run() {
    std::vector<llvm::PHINode*> phis;
    for (Instruction* operation : instructions_in_order(kernel_)) {
      if (!involves(*operation, is_wide)) continue;
      builder_.SetInsertPoint(operation);
      if (auto* phi = llvm::dyn_cast<llvm::PHINode>(operation)) phis.push_back(phi);
      if (operation->getType()->isIntegerTy(128)) {
        const halves result = compute(*operation);
        known_[operation] = result;
      } else {
        consume(*operation);
      }
    }
    for (llvm::PHINode* phi : phis) {
      for (const auto [block, value] : llvm::zip(phi->blocks(), phi->incoming_values())) {
        llvm::cast<llvm::PHINode>(of(phi).low)->addIncoming(of(value).low, block);
        llvm::cast<llvm::PHINode>(of(phi).high)->addIncoming(of(value).high, block);
      }
    }
  }

private:
  struct halves {
    Value* low;
    Value* high;
  };

  halves of(Value* value) {
    if (!llvm::isa<llvm::Constant>(value)) return known_.at(value);
    return {builder_.CreateTrunc(value, half_), builder_.CreateTrunc(builder_.CreateLShr(value, 64), half_)};
  }
  Value* as_number(Value* flag) { return builder_.CreateZExt(flag, half_); }
  halves select(Value* condition, halves a, halves b) {
    return {builder_.CreateSelect(condition, a.low, b.low), builder_.CreateSelect(condition, a.high, b.high)};
  }

  halves shift(Instruction::BinaryOps how, halves x, Value* by) {
    Value* within = builder_.CreateAnd(by, 63);
    Value* rest = builder_.CreateXor(within, 63);
    Value* is_far = builder_.CreateIsNotNull(builder_.CreateAnd(by, 64));
    Value* zero = builder_.getInt64(0);
    if (how == Instruction::Shl) {
      Value* low = builder_.CreateShl(x.low, within);
      Value* carried = builder_.CreateLShr(builder_.CreateLShr(x.low, 1), rest);
      return select(is_far, {zero, low},
                    {low, builder_.CreateOr(builder_.CreateShl(x.high, within), carried)});
    }
    Value* high = builder_.CreateBinOp(how, x.high, within);
    Value* carried = builder_.CreateShl(builder_.CreateShl(x.high, 1), rest);
    return select(is_far, {high, how == Instruction::AShr ? builder_.CreateAShr(x.high, 63) : zero},
                  {builder_.CreateOr(builder_.CreateLShr(x.low, within), carried), high});
  }

  halves arithmetic(Instruction::BinaryOps how, halves a, halves b) {
    if (Instruction::isShift(how)) return shift(how, a, b.low);
    Value* low = builder_.CreateBinOp(how, a.low, b.low);
    if (how == Instruction::Mul) {
      Value* crossed =
          builder_.CreateAdd(builder_.CreateMul(a.low, b.high), builder_.CreateMul(a.high, b.low));
      return {low,
              builder_.CreateAdd(pure_instruction(builder_, "ocl_u_mul_hi", half_, {a.low, b.low}), crossed)};
    }
    Value* high = builder_.CreateBinOp(how, a.high, b.high);
    if (how == Instruction::Add)
      high = builder_.CreateAdd(high, as_number(builder_.CreateICmpULT(low, a.low)));
    if (how == Instruction::Sub)
      high = builder_.CreateSub(high, as_number(builder_.CreateICmpULT(a.low, b.low)));
    return {low, high};
  }

  Value* count_bits(const llvm::IntrinsicInst& call) {
    const intrinsic::ID what = call.getIntrinsicID();
    auto [first, second] = of(call.getArgOperand(0));
    if (what == intrinsic::ctpop) {
      return builder_.CreateAdd(builder_.CreateUnaryIntrinsic(what, first),
                                builder_.CreateUnaryIntrinsic(what, second));
    }
    if (what != intrinsic::ctlz && what != intrinsic::cttz) refuse_operation(kernel_, call);
    if (what == intrinsic::ctlz) std::swap(first, second);
    const auto zeros = [&](Value* x) { return builder_.CreateBinaryIntrinsic(what, x, builder_.getFalse()); };
    return builder_.CreateAdd(zeros(first), builder_.CreateSelect(builder_.CreateIsNull(first), zeros(second),
                                                                  builder_.getInt64(0)));
  }

  halves compute(Instruction& operation) {
    const auto operand = [&](unsigned index) { return of(operation.getOperand(index)); };
    if (auto* binary = llvm::dyn_cast<llvm::BinaryOperator>(&operation)) {
      return arithmetic(binary->getOpcode(), operand(0), operand(1));
    }
    if (auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&operation))
      return {count_bits(*call), builder_.getInt64(0)};
    switch (operation.getOpcode()) {
      case Instruction::ZExt:
        return {builder_.CreateZExt(operation.getOperand(0), half_), builder_.getInt64(0)};
      case Instruction::SExt: {
        Value* low = builder_.CreateSExt(operation.getOperand(0), half_);
        return {low, builder_.CreateAShr(low, 63)};
      }
      case Instruction::Freeze: return operand(0);
      case Instruction::Select: return select(operation.getOperand(0), operand(1), operand(2));
      case Instruction::PHI: return {builder_.CreatePHI(half_, 2), builder_.CreatePHI(half_, 2)};
      case Instruction::Load: {
        halves loaded{};
        for_each_piece(
            builder_, operation, [&](Value* address, llvm::Align alignment, llvm::Type*, unsigned shift) {
              (shift ? loaded.high : loaded.low) = builder_.CreateAlignedLoad(half_, address, alignment);
            });
        return loaded;
      }
      default: refuse_operation(kernel_, operation);
    }
  }

  /// For an operation whose own result is not wide.
  void consume(Instruction& operation) {
    if (!llvm::isa<llvm::TruncInst, llvm::ICmpInst, llvm::StoreInst>(operation) ||
        !operation.getOperand(0)->getType()->isIntegerTy(128)) {
      refuse_operation(kernel_, operation);
    }
    const halves a = of(operation.getOperand(0));
    if (auto* comparison = llvm::dyn_cast<llvm::ICmpInst>(&operation)) {
      const halves b = of(operation.getOperand(1));
      operation.replaceAllUsesWith(
          builder_.CreateSelect(builder_.CreateICmpEQ(a.high, b.high),
                                builder_.CreateICmp(comparison->getUnsignedPredicate(), a.low, b.low),
                                builder_.CreateICmp(comparison->getPredicate(), a.high, b.high)));
    } else if (llvm::isa<llvm::TruncInst>(operation)) {
      operation.replaceAllUsesWith(builder_.CreateTrunc(a.low, operation.getType()));
    } else {
      for_each_piece(builder_, operation,
                     [&](Value* address, llvm::Align alignment, llvm::Type*, unsigned shift) {
                       builder_.CreateAlignedStore(shift ? a.high : a.low, address, alignment);
                     });
    }
    operation.eraseFromParent();
  }

  kernel_module& kernel_;
  builder_type builder_;
  llvm::Type* half_;
  llvm::DenseMap<Value*, halves> known_;
};

/// The back end merges a truncation with the extension that follows it, and then mixes up their widths.
Value* extend_by_shifting(builder_type& builder, Instruction& operation) {
  if (!llvm::isa<llvm::ZExtInst, llvm::SExtInst>(operation) ||
      !llvm::isa<llvm::TruncInst>(operation.getOperand(0)))
    return nullptr;
  const auto& first = llvm::cast<Instruction>(*operation.getOperand(0));
  llvm::Type* type = operation.getType();
  if (first.getType()->isIntegerTy(1)) return nullptr;
  Value* whole = builder.CreateZExtOrTrunc(first.getOperand(0), type);
  const unsigned spare = type->getScalarSizeInBits() - first.getType()->getScalarSizeInBits();
  Value* raised = builder.CreateShl(whole, spare);
  return llvm::isa<llvm::SExtInst>(operation) ? builder.CreateAShr(raised, spare)
                                              : builder.CreateLShr(raised, spare);
}

}  // namespace

void legalise_integers(kernel_module& kernel) {
  rewrite(kernel, [](builder_type& builder, Instruction& operation) -> Value* {
    const bool is_unusual = involves(operation, is_odd) || involves(operation, is_wide);
    return is_unusual && llvm::isa<llvm::BitCastInst>(operation) ? cast_through_memory(builder, operation)
                                                                 : nullptr;
  });
  widener odd(kernel);
  rewrite(kernel,
          [&](builder_type& builder, Instruction& operation) { return odd.lower(builder, operation); });
  odd.finish_phis();
  kernel.run_llvm_passes("function(adce)");

  for (Instruction* operation : instructions_in_order(kernel)) {
    if (!operation->isIntDivRem() || !is_wide(operation->getType())) continue;
    const bool divides =
        operation->getOpcode() == Instruction::UDiv || operation->getOpcode() == Instruction::SDiv;
    (divides ? llvm::expandDivision : llvm::expandRemainder)(llvm::cast<llvm::BinaryOperator>(operation));
  }
  splitter(kernel).run();
  rewrite(kernel, extend_by_shifting);
  kernel.run_llvm_passes("function(adce)");
}

}  // namespace spoke::codegen::spirv
