#include "codegen/ptx/constant_arguments.hpp"

#include "codegen/core/builtins.hpp"
#include "codegen/core/functions.hpp"
#include "codegen/passes/closure.hpp"
#include "codegen/passes/floating_point.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <set>

namespace spoke::codegen::ptx {
namespace {

using namespace llvm;

constexpr StringLiteral hiders[] = {"spoke.hidden.f32", "spoke.hidden.f64"};

bool approximates(const Instruction& instruction) {
  using enum builtin;
  const std::optional<builtin> called = builtin_of(instruction);
  return !settled_function_of(instruction).empty() ||
         (called && is_contained({native, rsqrtf, rsqrt, sinpif, sinpi, cospif, cospi}, *called));
}

/// Finds the floating-point values that no variant can know: those computed from the kernel's data.
class unknown_values {
public:
  explicit unknown_values(const kernel_module& kernel) : closure_(kernel.entry->getArg(0)) {
    for (const auto& [load, field] : field_loads(kernel)) offsets_[load] = field.offset;
    for (const Instruction& instruction : instructions(*kernel.entry)) {
      if (instruction.mayWriteToMemory()) note_writes(instruction);
    }
    for (const BasicBlock* block : ReversePostOrderTraversal<Function*>(kernel.entry)) {
      for (const Instruction& instruction : *block) {
        if (instruction.getType()->isFloatingPointTy() && is_unknown(instruction))
          found_.insert(&instruction);
      }
    }
  }

  bool contains(const Value* value) const { return found_.contains(value); }

private:
  /// What the kernel has stored, a compiler may know when it is loaded again.
  void note_writes(const Instruction& instruction) {
    const auto* transfer = dyn_cast<MemIntrinsic>(&instruction);
    const Value* pointer = transfer ? transfer->getRawDest() : getLoadStorePointerOperand(&instruction);
    if (!pointer) return;
    SmallVector<const Value*> objects;
    getUnderlyingObjects(pointer, objects, nullptr, 0);
    for (const Value* object : objects) {
      if (offsets_.contains(object)) written_.insert(offsets_.at(object));
    }
  }

  bool is_unknown(const Instruction& instruction) const {
    if (const auto* load = dyn_cast<LoadInst>(&instruction)) {
      const Value* object = getUnderlyingObject(load->getPointerOperand(), 0);
      return object == closure_ || (offsets_.contains(object) && !written_.contains(offsets_.at(object)));
    }
    const auto unknown = [this](const Value* operand) { return contains(operand); };
    if (isa<SelectInst>(instruction)) return all_of(drop_begin(instruction.operand_values()), unknown);
    if (isa<PHINode>(instruction)) return all_of(instruction.operand_values(), unknown);
    const auto* call = dyn_cast<IntrinsicInst>(&instruction);
    const bool is_arithmetic =
        isa<BinaryOperator, UnaryOperator, FPExtInst, FPTruncInst>(instruction) ||
        (call && is_contained({Intrinsic::fma, Intrinsic::fabs, Intrinsic::sqrt}, call->getIntrinsicID()));
    return (is_arithmetic || approximates(instruction)) && any_of(instruction.operand_values(), unknown);
  }

  const Value* closure_;
  DenseMap<const Value*, std::uint32_t> offsets_;
  std::set<std::uint32_t> written_;
  DenseSet<const Value*> found_;
};

}  // namespace

void hide_arguments_that_may_become_constant(kernel_module& kernel) {
  const std::vector<Instruction*> all = all_instructions(*kernel.module);
  if (none_of(make_pointee_range(all), approximates)) return;
  const unknown_values unknown(kernel);
  for (Instruction& instruction : make_filter_range(make_pointee_range(all), approximates)) {
    IRBuilder<> builder(&instruction);
    for (Use& argument : cast<CallInst>(instruction).args()) {
      Type* type = argument->getType();
      // What is constant already is so in every variant.
      if (!type->isFloatingPointTy() || isa<Constant>(argument) || unknown.contains(argument)) continue;
      argument.set(
          builder.CreateCall(declare_pure(builder, hiders[type->isDoubleTy()], type, type), argument.get()));
    }
  }
}

bool hides_argument(const CallInst& call) { return is_contained(hiders, call.getCalledOperand()->getName()); }

void lower_hidden_arguments(Module& module) {
  for (const StringRef hider : hiders) {
    replace_calls(module, hider, [](IRBuilder<>& builder, CallInst& call) {
      // No block has 2 GiB of shared memory, but ptxas does not know that.
      CallInst* zero = builder.CreateCall(
          InlineAsm::get(FunctionType::get(builder.getInt32Ty(), false),
                         "mov.u32 $0, %dynamic_smem_size; shr.u32 $0, $0, 31;", "=r", false));
      zero->setDoesNotAccessMemory();
      zero->setDoesNotThrow();
      zero->addFnAttr(Attribute::WillReturn);
      Type* bits = builder.getIntNTy(call.getType()->getScalarSizeInBits());
      Value* same = builder.CreateXor(builder.CreateBitCast(call.getArgOperand(0), bits),
                                      builder.CreateZExt(zero, bits));
      return builder.CreateBitCast(same, call.getType());
    });
  }
}

}  // namespace spoke::codegen::ptx
