#include "codegen/core/builtins.hpp"
#include "codegen/passes/atomics.hpp"
#include "codegen/passes/launch_geometry.hpp"
#include "codegen/spirv/instructions.hpp"
#include "codegen/spirv/steps.hpp"

#include <llvm/Transforms/Utils/LowerAtomic.h>

namespace spoke::codegen::spirv {
namespace {

using llvm::AtomicOrdering;
using llvm::AtomicRMWInst;
using llvm::CallInst;
using llvm::Value;

/// SPIR-V numbers its scopes from the widest.
Value* scope_operand(builder_type& builder, const format::spirv_features& device, scope reach) {
  reach = std::clamp(reach, scope::sub_group, device.system_scope ? scope::system : scope::device);
  return builder.getInt32(static_cast<int>(scope::system) - static_cast<int>(reach));
}

/// SYCL's orders apply to local and global memory alike.
Value* semantics_operand(builder_type& builder, AtomicOrdering ordering) {
  constexpr std::uint32_t both_memories = 0x300;
  switch (ordering) {
    case AtomicOrdering::Acquire: return builder.getInt32(both_memories | 0x2);
    case AtomicOrdering::Release: return builder.getInt32(both_memories | 0x4);
    case AtomicOrdering::AcquireRelease: return builder.getInt32(both_memories | 0x8);
    case AtomicOrdering::SequentiallyConsistent: return builder.getInt32(both_memories | 0x10);
    default: return builder.getInt32(0);
  }
}

Value* memory_barrier(builder_type& builder, Value* reach, AtomicOrdering ordering) {
  return instruction(builder, "MemoryBarrier", builder.getVoidTy(),
                     {reach, semantics_operand(builder, ordering)});
}

void lower_barrier(kernel_module& kernel, builtin which, scope waiting) {
  const format::spirv_features& device = kernel.job.target.spirv;
  const bool alone = waiting == scope::sub_group && known_sub_group_width(kernel.job) == 1;
  replace_calls(*kernel.module, which, [&](builder_type& builder, CallInst& call) {
    const scope reach = std::max(constant_argument<scope>(call, 0).value_or(scope::system), waiting);
    Value* fenced = scope_operand(builder, device, reach);
    if (!alone) {
      instruction(builder, "ControlBarrier", builder.getVoidTy(),
                  {scope_operand(builder, device, waiting), fenced,
                   semantics_operand(builder, AtomicOrdering::AcquireRelease)})
          ->getCalledFunction()
          ->setConvergent();
    } else if (reach > waiting) {
      memory_barrier(builder, fenced, AtomicOrdering::AcquireRelease);
    }
    return nullptr;
  });
}

Value* sub_group_scope(const kernel_module& kernel, builder_type& builder) {
  return scope_operand(builder, kernel.job.target.spirv, scope::sub_group);
}

Value* among_lanes(builder_type& builder, llvm::StringRef name, llvm::Type* result,
                   llvm::ArrayRef<Value*> arguments) {
  CallInst* call = instruction(builder, name, result, arguments);
  call->getCalledFunction()->setConvergent();
  call->setOnlyAccessesInaccessibleMemory();
  return call;
}

bool has_own_collectives(const kernel_module& kernel) {
  return kernel.job.target.spirv.minor_version >= format::spirv_version_with_collectives;
}

Value* shuffle(const kernel_module& kernel, builder_type& builder, Value* value, Value* lane) {
  if (has_own_collectives(kernel))
    return among_lanes(builder, "GroupNonUniformShuffle", value->getType(),
                       {sub_group_scope(kernel, builder), value, lane});
  return among_lanes(builder, "SubgroupShuffleINTEL", value->getType(), {value, lane});
}

/// For up to 32 lanes.
Value* ballot(const kernel_module& kernel, builder_type& builder, Value* vote) {
  llvm::Type* word = builder.getInt32Ty();
  if (has_own_collectives(kernel)) {
    return builder.CreateExtractElement(
        among_lanes(builder, "GroupNonUniformBallot", llvm::FixedVectorType::get(word, 4),
                    {sub_group_scope(kernel, builder), vote}),
        builder.getInt32(0));
  }
  Value* own_bit = builder.CreateShl(builder.CreateZExt(vote, word),
                                     pure_instruction(builder, "BuiltInSubgroupLocalInvocationId", word, {}));
  Value* reduce = builder.getInt32(0);
  return among_lanes(builder, "GroupIAdd", word, {sub_group_scope(kernel, builder), reduce, own_bit});
}

/// Empty if SPIR-V has no instruction for it on this device.
llvm::StringRef instruction_for(const AtomicRMWInst& update, const format::spirv_features& device) {
  const llvm::Type* type = update.getType();
  if (type->isIntegerTy() && type->getIntegerBitWidth() < 32) return {};
  switch (update.getOperation()) {
    case AtomicRMWInst::Xchg: return type->isIntegerTy() ? "AtomicExchange" : "";
    case AtomicRMWInst::Add: return "AtomicIAdd";
    case AtomicRMWInst::Sub: return "AtomicISub";
    case AtomicRMWInst::And: return "AtomicAnd";
    case AtomicRMWInst::Or: return "AtomicOr";
    case AtomicRMWInst::Xor: return "AtomicXor";
    case AtomicRMWInst::Min: return "AtomicSMin";
    case AtomicRMWInst::Max: return "AtomicSMax";
    case AtomicRMWInst::UMin: return "AtomicUMin";
    case AtomicRMWInst::UMax: return "AtomicUMax";
    case AtomicRMWInst::FAdd:
      return (type->isFloatTy() && device.float_add) || (type->isDoubleTy() && device.double_add)
                 ? "AtomicFAddEXT"
                 : "";
    default: return {};
  }
}

/// Builds one atomic access. SPIR-V has them for 32 and 64 bits, so a narrower value is part of a word.
class atomic_access {
public:
  atomic_access(builder_type& builder, Value* address, llvm::Type* type, Value* reach,
                AtomicOrdering ordering)
      : builder_(builder), address_(address), type_(type), reach_(reach), ordering_(ordering) {
    const unsigned bits = builder.GetInsertBlock()->getDataLayout().getTypeSizeInBits(type);
    bits_ = builder.getIntNTy(bits);
    word_ = builder.getIntNTy(std::max(bits, 32U));
    if (word_ == bits_) return;
    Value* offset = builder.CreateAnd(builder.CreatePtrToInt(address, builder.getInt64Ty()), 3);
    address_ = builder.CreatePtrAdd(address, builder.CreateNeg(offset));
    shift_ = builder.CreateShl(builder.CreateTrunc(offset, word_), 3);
  }

  Value* load() { return value_in(call("AtomicLoad", word_, ordering_, {})); }

  Value* store(Value* value) {
    if (shift_) return update([&](Value*) { return value; });
    return call("AtomicStore", builder_.getVoidTy(), ordering_, word_with(nullptr, value));
  }

  Value* apply(llvm::StringRef name, Value* operand) {
    return instruction(builder_, name, type_,
                       {address_, reach_, semantics_operand(builder_, ordering_), operand}, type_);
  }

  /// Returns the value found.
  Value* compare_exchange(Value* expected, Value* desired) {
    if (!shift_) return value_in(swap_word(word_with(nullptr, expected), word_with(nullptr, desired)));
    return update([&](Value* old) {
      return builder_.CreateSelect(builder_.CreateICmpEQ(old, expected), desired, old);
    });
  }

  /// Retries until it has replaced a value by what `change` makes of it, and returns that value.
  Value* update(llvm::function_ref<Value*(Value*)> change) {
    Value* first = call("AtomicLoad", word_, AtomicOrdering::Monotonic, {});
    llvm::BasicBlock* before = builder_.GetInsertBlock();
    llvm::BasicBlock* after = before->splitBasicBlock(builder_.GetInsertPoint());
    auto* loop = llvm::BasicBlock::Create(builder_.getContext(), "retry", before->getParent(), after);
    before->getTerminator()->setSuccessor(0, loop);

    builder_.SetInsertPoint(loop);
    llvm::PHINode* expected = builder_.CreatePHI(word_, 2);
    Value* old = value_in(expected);
    Value* found = swap_word(expected, word_with(expected, change(old)));
    builder_.CreateCondBr(builder_.CreateICmpEQ(found, expected), after, loop);
    expected->addIncoming(first, before);
    expected->addIncoming(found, loop);
    builder_.SetInsertPoint(after->begin());
    return old;
  }

private:
  Value* call(llvm::StringRef name, llvm::Type* result, AtomicOrdering ordering,
              llvm::ArrayRef<Value*> rest) {
    llvm::SmallVector<Value*> arguments{address_, reach_, semantics_operand(builder_, ordering)};
    llvm::append_range(arguments, rest);
    return instruction(builder_, name, result, arguments, word_);
  }
  Value* swap_word(Value* expected, Value* desired) {
    const AtomicOrdering on_failure = llvm::AtomicCmpXchgInst::getStrongestFailureOrdering(
        llvm::isStrongerThanMonotonic(ordering_) ? ordering_ : AtomicOrdering::Monotonic);
    return call("AtomicCompareExchange", word_, ordering_,
                {semantics_operand(builder_, on_failure), desired, expected});
  }
  Value* value_in(Value* word) {
    if (shift_) word = builder_.CreateTrunc(builder_.CreateLShr(word, shift_), bits_);
    return builder_.CreateBitOrPointerCast(word, type_);
  }
  Value* word_with(Value* word, Value* value) {
    value = builder_.CreateBitOrPointerCast(value, bits_);
    if (!shift_) return value;
    Value* mask = builder_.CreateShl(llvm::ConstantInt::get(word_, bits_->getBitMask()), shift_);
    return builder_.CreateOr(builder_.CreateAnd(word, builder_.CreateNot(mask)),
                             builder_.CreateShl(builder_.CreateZExt(value, word_), shift_));
  }

  builder_type& builder_;
  Value* address_;
  llvm::Type* type_;
  Value* reach_;
  AtomicOrdering ordering_;
  llvm::IntegerType* bits_;
  llvm::IntegerType* word_;
  /// Null if the value fills its word.
  Value* shift_ = nullptr;
};

/// LLVM's scopes are names, so each of ours is named by its number.
llvm::SyncScope::ID name_scope(llvm::LLVMContext& context, scope reach) {
  return context.getOrInsertSyncScopeID(std::to_string(static_cast<int>(reach)));
}

scope scope_of(const llvm::Instruction& access) {
  const llvm::SyncScope::ID named = *llvm::getAtomicSyncScopeID(&access);
  for (const scope reach : {scope::work_item, scope::sub_group, scope::work_group, scope::device}) {
    if (named == name_scope(access.getContext(), reach)) return reach;
  }
  return scope::system;
}

struct access_description {
  Value* address;
  llvm::Type* type;
  AtomicOrdering ordering;
};

access_description describe(llvm::Instruction& access) {
  if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&access)) {
    return {load->getPointerOperand(), load->getType(), load->getOrdering()};
  }
  if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&access)) {
    return {store->getPointerOperand(), store->getValueOperand()->getType(), store->getOrdering()};
  }
  if (auto* update = llvm::dyn_cast<AtomicRMWInst>(&access)) {
    return {update->getPointerOperand(), update->getType(), update->getOrdering()};
  }
  auto& swap = llvm::cast<llvm::AtomicCmpXchgInst>(access);
  return {swap.getPointerOperand(), swap.getNewValOperand()->getType(), swap.getMergedOrdering()};
}

Value* lower_access(builder_type& builder, llvm::Instruction& access, atomic_access memory,
                    const format::spirv_features& device) {
  if (llvm::isa<llvm::LoadInst>(access)) return memory.load();
  if (llvm::isa<llvm::StoreInst>(access)) return memory.store(access.getOperand(0));
  Value* operand = access.getOperand(1);
  if (auto* update = llvm::dyn_cast<AtomicRMWInst>(&access)) {
    if (const auto name = instruction_for(*update, device); !name.empty()) return memory.apply(name, operand);
    return memory.update(
        [&](Value* old) { return llvm::buildAtomicRMWValue(update->getOperation(), builder, old, operand); });
  }
  Value* found = memory.compare_exchange(operand, access.getOperand(2));
  Value* outcome = builder.CreateInsertValue(llvm::PoisonValue::get(access.getType()), found, 0);
  return builder.CreateInsertValue(outcome, builder.CreateICmpEQ(found, operand), 1);
}

}  // namespace

void lower_collectives(kernel_module& kernel) {
  llvm::Module& module = *kernel.module;
  const std::uint32_t width = known_sub_group_width(kernel.job);
  if (calls_any(module,
                {builtin::sub_group_barrier, builtin::shuffle32, builtin::shuffle64, builtin::ballot64})) {
    kernel.facts.sub_group_width = width;
  }
  lower_barrier(kernel, builtin::group_barrier, scope::work_group);
  lower_barrier(kernel, builtin::sub_group_barrier, scope::sub_group);

  for (const builtin which : {builtin::shuffle32, builtin::shuffle64}) {
    replace_calls(module, which, [&](builder_type& builder, CallInst& call) {
      if (width == 1) return call.getArgOperand(0);
      return shuffle(kernel, builder, call.getArgOperand(0),
                     builder.CreateAnd(call.getArgOperand(1), width - 1));
    });
  }
  replace_calls(module, builtin::ballot64, [&](builder_type& builder, CallInst& call) {
    invariant(width <= 32, "a ballot fits a word");
    Value* vote = call.getArgOperand(0);
    return builder.CreateZExt(width == 1 ? vote : ballot(kernel, builder, vote), call.getType());
  });
}

void lower_atomic_calls(kernel_module& kernel) {
  lower_atomic_builtins(*kernel.entry, [&](scope reach) { return name_scope(kernel.context, reach); });
}

void lower_atomics(kernel_module& kernel) {
  const format::spirv_features& device = kernel.job.target.spirv;
  rewrite(kernel, [&](builder_type& builder, llvm::Instruction& access) -> Value* {
    if (!access.isAtomic()) return nullptr;
    // Not every driver takes a narrower scope than a work-group here.
    Value* reach = scope_operand(builder, device, std::max(scope_of(access), scope::work_group));
    if (auto* fence = llvm::dyn_cast<llvm::FenceInst>(&access)) {
      return memory_barrier(builder, reach, fence->getOrdering());
    }
    const auto [address, type, ordering] = describe(access);
    if (address->getType()->getPointerAddressSpace() == private_space) {
      make_plain(access);
      return nullptr;
    }
    if (type->getScalarSizeInBits() > 64)
      kernel.refuse("it uses an atomic of more than 64 bits, which this device lacks; use 32 or 64 bits");

    const bool needs_fences = !device.ordered_atomics && llvm::isStrongerThanMonotonic(ordering);
    if (needs_fences) memory_barrier(builder, reach, AtomicOrdering::AcquireRelease);
    Value* result = lower_access(
        builder, access, {builder, address, type, reach, needs_fences ? AtomicOrdering::Monotonic : ordering},
        device);
    if (needs_fences) memory_barrier(builder, reach, AtomicOrdering::AcquireRelease);
    return result;
  });
}

}  // namespace spoke::codegen::spirv
