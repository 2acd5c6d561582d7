#include "codegen/cpu/lanes/lane_builder.hpp"

#include "codegen/core/errors.hpp"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/MDBuilder.h>

namespace spoke::codegen::cpu {

using namespace llvm;

lane_builder::lane_builder(const pattern_analysis& patterns, processor& cpu)
    : IRBuilder<>(patterns.region.getContext()), patterns(patterns), cpu(cpu), width(patterns.lanes.width) {}

Value* lane_builder::first(Value* source) {
  invariant(patterns[source].stride.has_value(), "only a value with a stride is asked for its first lane");
  return isa<Instruction, Argument>(source) ? values_.at(source).first : source;
}

Value* lane_builder::guard(Value* source) {
  return patterns[source].guarded ? values_.at(source).guard : getTrue();
}

Value* lane_builder::wide(Value* source) {
  const lane_pattern pattern = patterns[source];
  if (!pattern.is_certain()) return values_.at(source).wide;
  Value* start = first(source);
  Type* type = start->getType();
  if (isa<ArrayType>(wide_type(type))) {
    Value* copies = PoisonValue::get(wide_type(type));
    for (unsigned index = 0; index < width; ++index) copies = CreateInsertValue(copies, start, index);
    return copies;
  }
  if (pattern.is_uniform()) return CreateVectorSplat(width, start);
  if (type->isPointerTy()) return CreatePtrAdd(start, lane_numbers(getInt64Ty(), *pattern.stride));
  return CreateAdd(CreateVectorSplat(width, start), lane_numbers(type, *pattern.stride));
}

Value* lane_builder::first_or_wide(Value* source) {
  return patterns[source].is_uniform() ? first(source) : wide(source);
}

Value* lane_builder::lane(Value* source, Value* index) {
  const lane_pattern pattern = patterns[source];
  if (!pattern.is_certain()) return extract(wide(source), index);
  Value* start = first(source);
  if (pattern.is_uniform()) return start;
  Value* offset = CreateMul(CreateZExt(index, getInt64Ty()), getInt64(*pattern.stride));
  if (start->getType()->isPointerTy()) return CreatePtrAdd(start, offset);
  return CreateAdd(start, CreateTrunc(offset, start->getType()));
}

Value* lane_builder::extract(Value* wide_value, Value* index) {
  if (wide_value->getType()->isVectorTy()) return CreateExtractElement(wide_value, index);
  if (const auto* known = dyn_cast<ConstantInt>(index))
    return CreateExtractValue(wide_value, known->getZExtValue());
  return reload(spill(wide_value), index);
}

/// In memory, a vector of odd integers is packed, and so has no address for each element.
static bool is_addressable(Type* type, const DataLayout& layout) {
  Type* element = type->getScalarType();
  return !type->isVectorTy() || layout.getTypeSizeInBits(element) == layout.getTypeAllocSizeInBits(element);
}

// `volatile` keeps LLVM from putting the values back in registers.
AllocaInst* lane_builder::spill(Value* wide_value) {
  AllocaInst* table = new_variable(wide_value->getType());
  table->setAlignment(Align(64));
  CreateAlignedStore(wide_value, table, Align(64), /*isVolatile=*/true);
  return table;
}

Value* lane_builder::element_address(AllocaInst* table, Value* index) {
  return CreateGEP(GetElementPtrInst::getTypeAtIndex(table->getAllocatedType(), std::uint64_t{0}), table,
                   index);
}

Value* lane_builder::reload(AllocaInst* table, Value* index) {
  return CreateLoad(GetElementPtrInst::getTypeAtIndex(table->getAllocatedType(), std::uint64_t{0}),
                    element_address(table, index), /*isVolatile=*/true);
}

Type* lane_builder::wide_type(Type* type) const {
  if (VectorType::isValidElementType(type)) return FixedVectorType::get(type, width);
  return ArrayType::get(type, width);
}

Constant* lane_builder::lane_numbers(Type* type, std::int64_t step) const {
  SmallVector<Constant*, 32> numbers;
  for (std::uint64_t index = 0; index < width; ++index) {
    numbers.push_back(
        ConstantInt::get(type, APInt(64, index * step).sextOrTrunc(type->getIntegerBitWidth())));
  }
  return ConstantVector::get(numbers);
}

Constant* lane_builder::all_lanes() const {
  return ConstantInt::getTrue(wide_type(Type::getInt1Ty(Context)));
}

Value* lane_builder::bits(Value* flags) {
  if (flags == all_lanes()) return Constant::getAllOnesValue(getIntNTy(width));
  return CreateBitCast(flags, getIntNTy(width));
}

Value* lane_builder::all(Value* flags) { return CreateICmpEQ(bits(flags), bits(all_lanes())); }

Value* lane_builder::active_and(Value* flags) {
  return is_unmasked() ? flags : CreateLogicalAnd(mask, flags);
}

Value* lane_builder::where_active(Value* value, Value* otherwise) {
  if (is_unmasked()) return value;
  if (value->getType()->isVectorTy()) return CreateSelect(mask, value, otherwise);
  for (unsigned index = 0; index < width; ++index) {
    Value* chosen = CreateSelect(CreateExtractElement(mask, index), CreateExtractValue(value, index),
                                 CreateExtractValue(otherwise, index));
    otherwise = CreateInsertValue(otherwise, chosen, index);
  }
  return otherwise;
}

Value* slice(IRBuilderBase& builder, Value* vector, unsigned start, unsigned count) {
  const unsigned size = cast<FixedVectorType>(vector->getType())->getNumElements();
  if (start == 0 && count == size) return vector;
  SmallVector<int, 64> chosen;
  for (unsigned index = start; index < start + count; ++index) chosen.push_back(index % size);
  return builder.CreateShuffleVector(vector, chosen);
}

Value* lane_builder::permute(Value* values, Value* sources) {
  const unsigned count = cast<FixedVectorType>(values->getType())->getNumElements();
  // Lanes that do not exist may be read.
  values = CreateFreeze(values);
  if (auto* pattern = dyn_cast<Constant>(CreateAnd(sources, count - 1)))
    return CreateShuffleVector(values, values, pattern);
  // The back end knows this as a permutation.
  sources = CreateAnd(CreateFreeze(sources), count - 1);
  Value* result = PoisonValue::get(values->getType());
  for (unsigned index = 0; index < count; ++index) {
    result = CreateInsertElement(result, CreateExtractElement(values, CreateExtractElement(sources, index)),
                                 index);
  }
  return result;
}

Value* join(IRBuilderBase& builder, ArrayRef<Value*> slices) {
  return slices.size() == 1 ? slices.front() : concatenateVectors(builder, slices);
}

static Instruction* clone(const Instruction& source, function_ref<Value*(Value*)> operand) {
  Instruction* twin = source.clone();
  for (Use& use : twin->operands()) use.set(operand(use.get()));
  return twin;
}

Value* lane_builder::insert_folded(Instruction* instruction) {
  Insert(instruction);
  Constant* folded = ConstantFoldInstruction(instruction, instruction->getDataLayout());
  if (!folded) return instruction;
  instruction->eraseFromParent();
  return folded;
}

Value* lane_builder::copy(const Instruction& source, function_ref<Value*(Value*)> operand) {
  return insert_folded(clone(source, operand));
}

Value* lane_builder::copy_without_promises(const Instruction& source, function_ref<Value*(Value*)> operand) {
  Instruction* twin = clone(source, operand);
  twin->dropPoisonGeneratingAnnotations();
  twin->dropUBImplyingAttrsAndMetadata();
  return insert_folded(twin);
}

BasicBlock* lane_builder::new_block(const Twine& name) {
  return BasicBlock::Create(Context, name, GetInsertBlock()->getParent());
}

AllocaInst* lane_builder::new_variable(Type* type) {
  BasicBlock& entry = GetInsertBlock()->getParent()->getEntryBlock();
  return IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
}

void lane_builder::branch_expecting(Value* condition, BasicBlock* usual, BasicBlock* rare) {
  CreateCondBr(CreateFreeze(condition), usual, rare, MDBuilder(Context).createLikelyBranchWeights());
}

Value* lane_builder::choose(Value* condition, function_ref<Value*()> usual, function_ref<Value*()> rare) {
  if (const auto* known = dyn_cast<ConstantInt>(condition)) return known->isOne() ? usual() : rare();
  BasicBlock* usual_side = new_block("usual");
  BasicBlock* rare_side = new_block("rare");
  BasicBlock* after = new_block();
  branch_expecting(condition, usual_side, rare_side);

  PHINode* merged = nullptr;
  for (const auto& [block, build] : {std::pair(usual_side, usual), std::pair(rare_side, rare)}) {
    SetInsertPoint(block);
    if (Value* result = build(); result && !result->getType()->isVoidTy()) {
      if (!merged) merged = PHINode::Create(result->getType(), 2, "", after);
      merged->addIncoming(result, GetInsertBlock());
    }
    CreateBr(after);
  }
  SetInsertPoint(after);
  return merged;
}

Value* lane_builder::repeat(Instruction& source) {
  if (!source.mayReadOrWriteMemory() && isSafeToSpeculativelyExecute(&source)) return repeat_unrolled(source);
  const auto* update = dyn_cast<AtomicRMWInst>(&source);
  const bool is_quick =
      isa<LoadInst, StoreInst>(source) || (update && update->getSyncScopeID() == SyncScope::SingleThread);
  if (!is_quick) return repeat_in_loop(source);
  return choose(all(mask), [&] { return repeat_unrolled(source); }, [&] { return repeat_in_loop(source); });
}

Value* lane_builder::repeat_unrolled(const Instruction& source) {
  Value* results = source.getType()->isVoidTy() ? nullptr : PoisonValue::get(wide_type(source.getType()));
  for (unsigned index = 0; index < width; ++index) {
    Value* result = copy(source, [&](Value* operand) { return lane(operand, getInt32(index)); });
    if (!results) continue;
    results = results->getType()->isVectorTy() ? CreateInsertElement(results, result, index)
                                               : CreateInsertValue(results, result, index);
  }
  return results;
}

Value* lane_builder::repeat_in_loop(Instruction& source) {
  const DataLayout& layout = source.getDataLayout();
  SmallDenseMap<Value*, AllocaInst*> tables;
  for (Value* operand : source.operand_values()) {
    if (!patterns[operand].is_certain() && is_addressable(wide_type(operand->getType()), layout))
      tables[operand] = spill(wide(operand));
  }
  Type* type = source.getType()->isVoidTy() ? nullptr : wide_type(source.getType());
  AllocaInst* results = type && !source.use_empty() ? spill(Constant::getNullValue(type)) : nullptr;

  Value* active = CreateZExt(bits(mask), getInt64Ty());
  BasicBlock* before = GetInsertBlock();
  BasicBlock* one_lane = new_block("lane");
  BasicBlock* done = new_block();
  CreateCondBr(CreateIsNull(active), done, one_lane);

  SetInsertPoint(one_lane);
  PHINode* left = CreatePHI(getInt64Ty(), 2);
  Value* index = CreateBinaryIntrinsic(Intrinsic::cttz, left, getTrue());
  Value* result = copy(source, [&](Value* operand) {
    return tables.contains(operand) ? reload(tables.at(operand), index) : lane(operand, index);
  });
  if (results && is_addressable(type, layout)) {
    CreateStore(result, element_address(results, index));
  } else if (results) {
    CreateStore(CreateInsertElement(CreateLoad(type, results), result, index), results);
  }
  Value* rest = CreateAnd(left, CreateSub(left, getInt64(1)));
  left->addIncoming(active, before);
  left->addIncoming(rest, one_lane);
  CreateCondBr(CreateIsNull(rest), done, one_lane);

  SetInsertPoint(done);
  if (results) return CreateLoad(type, results);
  return type ? PoisonValue::get(type) : nullptr;
}

}  // namespace spoke::codegen::cpu
