#include "codegen/ptx/quick_division.hpp"

#include "codegen/core/functions.hpp"
#include "codegen/ptx/machine.hpp"
#include "codegen/ptx/small_launches.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace spoke::codegen::ptx {
namespace {

using namespace llvm::PatternMatch;
using llvm::Instruction;
using llvm::Value;
using builder_type = llvm::IRBuilder<>;
namespace intrinsic = llvm::Intrinsic;

/// The oldest for which ptxas is known to use these sequences, and so to vouch for them.
constexpr unsigned oldest_architecture = 75;
/// In the plain entry. Where there are many warps, a longer kernel would lose some of them to its registers.
constexpr std::ptrdiff_t most_divisions = 48;
constexpr std::ptrdiff_t most_divisions_with_few_warps = 512;

struct estimate {
  Value* result;
  Value* is_exact;
};

Value* number_like(const Value* other, double value) {
  return llvm::ConstantFP::get(other->getType(), value);
}

/// A double's upper half has the order of a float, and is compared faster. Over 2^1017 it is a NaN.
Value* as_float(builder_type& builder, Value* x) {
  if (x->getType()->isFloatTy()) return x;
  Value* upper = builder.CreateLShr(builder.CreateBitCast(x, builder.getInt64Ty()), 32);
  return builder.CreateBitCast(builder.CreateTrunc(upper, builder.getInt32Ty()), builder.getFloatTy());
}

/// Whether it is a number so far above the subnormal ones that a remainder of its size loses no bits.
Value* is_ample(builder_type& builder, Value* x) {
  Value* least = as_float(builder, number_like(x, x->getType()->isFloatTy() ? 0x1p-100 : 0x1p-968));
  return builder.CreateFCmpOGE(builder.CreateUnaryIntrinsic(intrinsic::fabs, as_float(builder, x)), least);
}

Value* is_zero(builder_type& builder, Value* x) {
  if (x->getType()->isFloatTy()) return builder.CreateFCmpOEQ(x, number_like(x, 0));
  Value* bits = builder.CreateBitCast(x, builder.getInt64Ty());
  Value* upper = builder.CreateTrunc(builder.CreateLShr(bits, 32), builder.getInt32Ty());
  return builder.CreateIsNull(
      builder.CreateOr(builder.CreateAnd(upper, INT32_MAX), builder.CreateTrunc(bits, builder.getInt32Ty())));
}

/// The hardware's estimate, refined by Newton's method. It is a NaN if `b` is zero, subnormal or not finite.
Value* reciprocal(builder_type& builder, Value* b) {
  Value* one = number_like(b, 1);
  if (llvm::isa<llvm::Constant>(b)) return builder.CreateFDiv(one, b);
  Value* negative = builder.CreateFNeg(b);
  Value* rough = nullptr;
  if (b->getType()->isFloatTy()) {
    rough = builder.CreateIntrinsic(intrinsic::nvvm_rcp_approx_ftz_f, {b});
  } else {
    Value* bits = builder.CreateBitCast(builder.CreateIntrinsic(intrinsic::nvvm_rcp_approx_ftz_d, {b}),
                                        builder.getInt64Ty());
    Value* first = builder.CreateBitCast(builder.CreateOr(bits, 1), b->getType());
    Value* error = builder.CreateFMA(negative, first, one);
    rough = builder.CreateFMA(first, builder.CreateFMA(error, error, error), first);
  }
  return builder.CreateFMA(rough, builder.CreateFMA(negative, rough, one), rough);
}

estimate quotient(builder_type& builder, Value* a, Value* b) {
  Value* inverse = reciprocal(builder, b);
  Value* rough = builder.CreateFMul(a, inverse);
  Value* result = builder.CreateFMA(builder.CreateFMA(builder.CreateFNeg(b), rough, a), inverse, rough);
  Value* in_range = builder.CreateAnd(is_ample(builder, a), is_ample(builder, result));
  Value* has_inverse = builder.CreateFCmpORD(as_float(builder, b), as_float(builder, inverse));
  // Adding the remainder loses the sign of a zero.
  return {builder.CreateCopySign(result, rough),
          builder.CreateAnd(has_inverse, builder.CreateOr(in_range, is_zero(builder, a)))};
}

estimate root(builder_type& builder, Value* x) {
  Value* inverse = builder.CreateIntrinsic(intrinsic::nvvm_rsqrt_approx_ftz_f, {x});
  Value* rough = builder.CreateFMul(x, inverse);
  Value* result = builder.CreateFMA(builder.CreateFMA(builder.CreateFNeg(rough), rough, x),
                                    builder.CreateFMul(inverse, number_like(x, 0.5)), rough);
  return {result, builder.CreateAnd(is_ample(builder, x), builder.CreateFCmpORD(result, result))};
}

bool divides(const Instruction& operation) { return operation.getOpcode() == Instruction::FDiv; }

/// With many warps, a float gains too little to pay for its tests.
bool is_worth_estimating(const Instruction& operation, bool few_warps) {
  const bool is_float = operation.getType()->isFloatTy();
  if (is_float ? !few_warps : !operation.getType()->isDoubleTy()) return false;
  if (!divides(operation)) return is_float && match(&operation, m_Sqrt(m_Value()));
  // A double's reciprocal has a shorter sequence.
  const llvm::APFloat* known = nullptr;
  if (!is_float && match(operation.getOperand(0), m_APFloat(known)) && abs(*known).isExactlyValue(1))
    return false;
  if (!llvm::isa<llvm::Constant>(operation.getOperand(1))) return true;
  return match(operation.getOperand(1), m_APFloat(known)) && known->isNormal() &&
         (llvm::APFloat::getOne(known->getSemantics()) / *known).isNormal();
}

/// Instructions of one block that rest on estimates which have not been tested yet.
class speculation {
public:
  bool feeds(const Instruction& user) const {
    return llvm::any_of(user.operand_values(), [&](const Value* used) { return values_.contains(used); });
  }

  void add_dependent(Instruction& dependent) {
    steps_.push_back({&dependent, &dependent});
    values_.insert(&dependent);
  }

  void add_estimate_of(Instruction& operation) {
    builder_type builder(&operation);
    const estimate made = divides(operation)
                              ? quotient(builder, operation.getOperand(0), operation.getOperand(1))
                              : root(builder, operation.getOperand(0));
    // A test that follows a failed one may be poison.
    is_exact_ = is_exact_ ? builder.CreateLogicalAnd(is_exact_, made.is_exact) : made.is_exact;
    operation.replaceAllUsesWith(made.result);
    steps_.push_back({&operation, llvm::cast<Instruction>(made.result)});
    values_.insert(made.result);
  }

  /// Does it all again ahead of `next`, the slow way, if an estimate was not exact.
  void settle(Instruction& next) {
    if (steps_.empty()) return;
    llvm::BasicBlock* quick = next.getParent();
    builder_type builder(&next);
    Instruction* end = llvm::SplitBlockAndInsertIfThen(
        builder.CreateNot(builder.CreateFreeze(is_exact_)), next.getIterator(), false,
        llvm::MDBuilder(next.getContext()).createUnlikelyBranchWeights());
    llvm::DenseMap<Value*, Value*> redone;
    for (const auto [original, guess] : steps_) {
      builder.SetInsertPoint(end);
      Instruction* copy = builder.Insert(original->clone());
      for (llvm::Use& operand : copy->operands()) operand = redone.lookup_or(operand, operand);
      if (original != guess) {
        copy = pinned(builder, *copy);
        original->eraseFromParent();
      }
      redone[guess] = copy;
      llvm::PHINode* either = llvm::PHINode::Create(guess->getType(), 2, "", next.getParent()->begin());
      guess->replaceUsesWithIf(either, [&](const llvm::Use& use) {
        const auto* user = llvm::cast<Instruction>(use.getUser());
        return user->getParent() != quick || llvm::isa<llvm::PHINode>(user);
      });
      either->addIncoming(guess, quick);
      either->addIncoming(copy, end->getParent());
    }
    *this = {};
  }

private:
  /// Replaces it with assembly, which LLVM will not move out of its branch.
  static Instruction* pinned(builder_type& builder, Instruction& operation) {
    llvm::Type* type = operation.getType();
    const llvm::SmallVector<Value*> given(
        llvm::drop_end(operation.operand_values(), divides(operation) ? 0 : 1));
    const auto [text, registers] = !divides(operation) ? std::pair("sqrt.rn.f32 $0, $1;", "=f,f")
                                   : type->isFloatTy() ? std::pair("div.rn.f32 $0, $1, $2;", "=f,f,f")
                                                       : std::pair("div.rn.f64 $0, $1, $2;", "=d,d,d");
    auto* signature =
        llvm::FunctionType::get(type, llvm::SmallVector<llvm::Type*>(given.size(), type), false);
    llvm::CallInst* call = builder.CreateCall(llvm::InlineAsm::get(signature, text, registers, false), given);
    call->setDoesNotAccessMemory();
    call->setDoesNotThrow();
    call->addFnAttr(llvm::Attribute::WillReturn);
    operation.eraseFromParent();
    return call;
  }

  struct step {
    Instruction* original;
    /// What stands for it until the test. A dependent stands for itself.
    Instruction* guess;
  };

  std::vector<step> steps_;
  llvm::SmallPtrSet<const Value*, 16> values_;
  Value* is_exact_ = nullptr;
};

/// A lone warp waits at every branch, so there arithmetic goes on with an estimate. Elsewhere the registers
/// that this would keep are worth more.
bool quicken_in(llvm::BasicBlock& block, bool few_warps) {
  const auto is_wanted = [&](const Instruction& one) { return is_worth_estimating(one, few_warps); };
  std::ptrdiff_t to_come = llvm::count_if(block, is_wanted);
  if (to_come == 0) return false;
  speculation open;
  for (Instruction* next : llvm::to_vector(llvm::make_pointer_range(block))) {
    if (llvm::isa<llvm::PHINode>(next)) continue;
    const bool may_go_on = few_warps && to_come != 0 && !next->mayReadOrWriteMemory() &&
                           !is_convergent(*next) && llvm::isSafeToSpeculativelyExecute(next);
    if (next->isTerminator() || (open.feeds(*next) && !may_go_on)) open.settle(*next);
    if (is_wanted(*next)) {
      open.add_estimate_of(*next);
      --to_come;
    } else if (open.feeds(*next)) {
      open.add_dependent(*next);
    }
  }
  return true;
}

}  // namespace

void quicken_divisions(kernel_module& kernel) {
  const bool few_warps = has_few_warps(kernel);
  if (!kernel.job.variant.is_specialised() || architecture_of(kernel.job.target) < oldest_architecture ||
      llvm::count_if(llvm::instructions(*kernel.entry), divides) >
          (few_warps ? most_divisions_with_few_warps : most_divisions))
    return;
  bool has_changed = false;
  for (llvm::Function* function : defined_functions(*kernel.module)) {
    if (!function->hasKernelCallingConv()) continue;
    for (llvm::BasicBlock* block : llvm::to_vector(llvm::make_pointer_range(*function)))
      has_changed |= quicken_in(*block, few_warps);
  }
  if (has_changed) kernel.run_llvm_passes("function(early-cse,loop-mssa(licm),adce)");
}

}  // namespace spoke::codegen::ptx
