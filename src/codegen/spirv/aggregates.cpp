#include "codegen/spirv/instructions.hpp"
#include "codegen/spirv/steps.hpp"

#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LowerMemIntrinsics.h>

#include <map>

namespace spoke::codegen::spirv {
namespace {

using llvm::Value;

/// The indices that lead to one scalar in an aggregate.
using path = llvm::SmallVector<unsigned, 2>;

/// More words than this are moved by a loop.
constexpr std::uint64_t most_unrolled_words = 32;

void expand_in_words(llvm::MemIntrinsic& call, std::uint64_t bytes) {
  auto* transfer = llvm::dyn_cast<llvm::MemTransferInst>(&call);
  llvm::Align word = llvm::commonAlignment(call.getDestAlign().valueOrOne(), bytes | sizeof(std::uint64_t));
  if (transfer) word = std::min(word, transfer->getSourceAlign().valueOrOne());
  builder_type builder(&call);
  llvm::IntegerType* type = builder.getIntNTy(word.value() * 8);
  const auto move = [&](Value* index) {
    Value* value = nullptr;
    if (transfer) {
      value = builder.CreateAlignedLoad(
          type, builder.CreateInBoundsGEP(type, transfer->getRawSource(), index), word);
    } else {
      value =
          builder.CreateMul(builder.CreateZExt(llvm::cast<llvm::MemSetInst>(call).getValue(), type),
                            builder.getInt(llvm::APInt::getSplat(type->getBitWidth(), llvm::APInt(8, 1))));
    }
    builder.CreateAlignedStore(value, builder.CreateInBoundsGEP(type, call.getRawDest(), index), word);
  };
  const std::uint64_t words = bytes / word.value();
  if (words <= most_unrolled_words) {
    for (std::uint64_t i = 0; i < words; ++i) move(builder.getInt64(i));
    return;
  }
  const auto [body, index] =
      llvm::SplitBlockAndInsertSimpleForLoop(builder.getInt64(words), call.getIterator());
  builder.SetInsertPoint(body);
  move(index);
}

void for_each_scalar(llvm::Type* type, path& place, llvm::function_ref<void(const path&)> visit) {
  if (!type->isAggregateType()) return visit(place);
  const unsigned count = type->isArrayTy() ? type->getArrayNumElements() : type->getStructNumElements();
  for (unsigned i = 0; i < count; ++i) {
    place.push_back(i);
    for_each_scalar(llvm::ExtractValueInst::getIndexedType(type, i), place, visit);
    place.pop_back();
  }
}

/// Finds each scalar of an aggregate value without the aggregate.
class scalar_finder {
public:
  explicit scalar_finder(const llvm::DataLayout& layout) : layout_(layout) {}

  Value* find(Value* whole, const path& place) {
    if (place.empty()) return whole;
    if (auto* constant = llvm::dyn_cast<llvm::Constant>(whole)) {
      return find(constant->getAggregateElement(place.front()), path(llvm::drop_begin(place)));
    }
    Value*& known = found_[{whole, place}];
    if (!known) known = build(llvm::cast<llvm::Instruction>(*whole), place);
    return known;
  }

  /// The address and the alignment of a scalar in an aggregate that is loaded or stored.
  std::pair<Value*, llvm::Align> locate(builder_type& builder, llvm::Instruction& access, const path& place) {
    llvm::SmallVector<Value*> indices{builder.getInt32(0)};
    for (const unsigned index : place) indices.push_back(builder.getInt32(index));
    const std::uint64_t offset = layout_.getIndexedOffsetInType(llvm::getLoadStoreType(&access), indices);
    return {builder.CreateInBoundsPtrAdd(llvm::getLoadStorePointerOperand(&access), builder.getInt64(offset)),
            llvm::commonAlignment(llvm::getLoadStoreAlignment(&access), offset)};
  }

private:
  Value* build(llvm::Instruction& whole, const path& place) {
    builder_type builder(&whole);
    llvm::Type* type = llvm::ExtractValueInst::getIndexedType(whole.getType(), place);
    const auto of_operand = [&](unsigned index) { return find(whole.getOperand(index), place); };
    switch (whole.getOpcode()) {
      case llvm::Instruction::InsertValue: {
        const llvm::ArrayRef<unsigned> changed = llvm::cast<llvm::InsertValueInst>(whole).getIndices();
        if (llvm::ArrayRef(place).take_front(changed.size()) != changed) return of_operand(0);
        return find(whole.getOperand(1), path(llvm::drop_begin(place, changed.size())));
      }
      case llvm::Instruction::ExtractValue: {
        path longer(llvm::cast<llvm::ExtractValueInst>(whole).getIndices());
        longer.append(place);
        return find(whole.getOperand(0), longer);
      }
      case llvm::Instruction::Load: {
        const auto [address, alignment] = locate(builder, whole, place);
        return builder.CreateAlignedLoad(type, address, alignment);
      }
      case llvm::Instruction::PHI: {
        llvm::PHINode* phi = builder.CreatePHI(type, whole.getNumOperands());
        found_[{&whole, place}] = phi;
        for (const auto [index, block] : llvm::enumerate(llvm::cast<llvm::PHINode>(whole).blocks())) {
          phi->addIncoming(of_operand(index), block);
        }
        return phi;
      }
      case llvm::Instruction::Select:
        return builder.CreateSelect(whole.getOperand(0), of_operand(1), of_operand(2));
      case llvm::Instruction::Freeze: return of_operand(0);
      // A compare-exchange stays whole until it is lowered.
      default: return builder_type(whole.getNextNode()).CreateExtractValue(&whole, place);
    }
  }

  const llvm::DataLayout& layout_;
  std::map<std::pair<Value*, path>, Value*> found_;
};

}  // namespace

void expand_memory_functions(kernel_module& kernel) {
  const llvm::TargetTransformInfo any_target(kernel.module->getDataLayout());
  for (llvm::Instruction* instruction : instructions_in_order(kernel)) {
    auto* call = llvm::dyn_cast<llvm::MemIntrinsic>(instruction);
    if (!call) continue;
    if (auto* move = llvm::dyn_cast<llvm::MemMoveInst>(call)) {
      llvm::expandMemMoveAsLoop(move, any_target);
    } else if (const auto* bytes = llvm::dyn_cast<llvm::ConstantInt>(call->getLength())) {
      expand_in_words(*call, bytes->getZExtValue());
    } else if (auto* copy = llvm::dyn_cast<llvm::MemCpyInst>(call)) {
      llvm::expandMemCpyAsLoop(copy, any_target);
    } else {
      llvm::expandMemSetAsLoop(llvm::cast<llvm::MemSetInst>(call));
    }
    call->eraseFromParent();
  }
}

void split_aggregates(kernel_module& kernel) {
  scalar_finder scalars(kernel.module->getDataLayout());
  for (llvm::Instruction* instruction : instructions_in_order(kernel)) {
    auto* extract = llvm::dyn_cast<llvm::ExtractValueInst>(instruction);
    auto* store = llvm::dyn_cast<llvm::StoreInst>(instruction);
    if (extract && !extract->getType()->isAggregateType()) {
      extract->replaceAllUsesWith(scalars.find(extract->getAggregateOperand(), path(extract->getIndices())));
    } else if (store && store->getValueOperand()->getType()->isAggregateType()) {
      builder_type builder(store);
      path start;
      for_each_scalar(store->getValueOperand()->getType(), start, [&](const path& place) {
        const auto [address, alignment] = scalars.locate(builder, *store, place);
        builder.CreateAlignedStore(scalars.find(store->getValueOperand(), place), address, alignment);
      });
      store->eraseFromParent();
    }
  }
  kernel.run_llvm_passes("function(adce)");
}

}  // namespace spoke::codegen::spirv
