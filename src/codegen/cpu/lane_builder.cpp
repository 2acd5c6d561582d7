#include "codegen/cpu/lane_builder.hpp"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/MDBuilder.h>

namespace spoke::codegen::cpu {

using namespace llvm;

lane_builder::lane_builder(const shape_analysis& shapes, processor& cpu)
    : IRBuilder<>(shapes.region.getContext()), shapes(shapes), cpu(cpu), width(shapes.lanes.width) {}

Value* lane_builder::first(Value* source) {
  return isa<Instruction, Argument>(source) ? values_.at(source).first : source;
}

Value* lane_builder::guard(Value* source) {
  return shapes[source].guarded ? values_.at(source).guard : getTrue();
}

Value* lane_builder::wide(Value* source) {
  const shape pattern = shapes[source];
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
  return shapes[source].is_uniform() ? first(source) : wide(source);
}

Value* lane_builder::lane(Value* source, Value* index) {
  const shape pattern = shapes[source];
  if (!pattern.is_certain()) return extract(wide(source), index);
  Value* start = first(source);
  if (pattern.is_uniform()) return start;
  Value* offset = CreateMul(CreateZExt(index, getInt64Ty()), getInt64(*pattern.stride));
  if (start->getType()->isPointerTy()) return CreatePtrAdd(start, offset);
  return CreateAdd(start, CreateTrunc(offset, start->getType()));
}

Value* lane_builder::extract(Value* wide_value, Value* index) {
  Type* type = wide_value->getType();
  if (type->isVectorTy()) return CreateExtractElement(wide_value, index);
  if (const auto* known = dyn_cast<ConstantInt>(index))
    return CreateExtractValue(wide_value, known->getZExtValue());
  Value* array = new_variable(type);
  CreateStore(wide_value, array);
  return CreateLoad(type->getArrayElementType(), CreateGEP(type->getArrayElementType(), array, index));
}

Value* lane_builder::insert(Value* wide_value, Value* element, Value* index) {
  Type* type = wide_value->getType();
  if (type->isVectorTy()) return CreateInsertElement(wide_value, element, index);
  if (const auto* known = dyn_cast<ConstantInt>(index)) {
    return CreateInsertValue(wide_value, element, known->getZExtValue());
  }
  Value* array = new_variable(type);
  CreateStore(wide_value, array);
  CreateStore(element, CreateGEP(element->getType(), array, index));
  return CreateLoad(type, array);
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

Value* lane_builder::slice(Value* vector, unsigned start, unsigned count) {
  const unsigned size = cast<FixedVectorType>(vector->getType())->getNumElements();
  if (start == 0 && count == size) return vector;
  SmallVector<int, 64> chosen;
  for (unsigned index = start; index < start + count; ++index) chosen.push_back(index % size);
  return CreateShuffleVector(vector, chosen);
}

Value* lane_builder::join(ArrayRef<Value*> slices) {
  return slices.size() == 1 ? slices.front() : concatenateVectors(*this, slices);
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

Value* lane_builder::copy_for_lane(const Instruction& source, Value* index) {
  return copy(source, [&](Value* operand) { return lane(operand, index); });
}

Value* lane_builder::repeat(const Instruction& source) {
  const bool is_harmless = !source.mayReadOrWriteMemory() && isSafeToSpeculativelyExecute(&source);
  if (!is_harmless && (isa<CallInst>(source) || !is_unmasked())) return repeat_in_loop(source);
  Type* type = source.getType();
  Value* results = type->isVoidTy() ? nullptr : PoisonValue::get(wide_type(type));
  for (unsigned index = 0; index < width; ++index) {
    Value* result = copy_for_lane(source, getInt32(index));
    if (results) results = insert(results, result, getInt32(index));
  }
  return results;
}

Value* lane_builder::repeat_in_loop(const Instruction& source) {
  Type* type = source.getType();
  Value* active = CreateZExt(bits(mask), getInt64Ty());
  BasicBlock* before = GetInsertBlock();
  BasicBlock* test = new_block("lanes");
  BasicBlock* one_lane = new_block();
  BasicBlock* done = new_block();
  CreateBr(test);

  SetInsertPoint(test);
  PHINode* left = CreatePHI(getInt64Ty(), 2);
  left->addIncoming(active, before);
  PHINode* results = type->isVoidTy() ? nullptr : CreatePHI(wide_type(type), 2);
  if (results) results->addIncoming(Constant::getNullValue(results->getType()), before);
  CreateCondBr(CreateIsNull(left), done, one_lane);

  SetInsertPoint(one_lane);
  Value* index = CreateBinaryIntrinsic(Intrinsic::cttz, left, getTrue());
  Value* result = copy_for_lane(source, index);
  if (results) results->addIncoming(insert(results, result, index), GetInsertBlock());
  left->addIncoming(CreateAnd(left, CreateSub(left, getInt64(1))), GetInsertBlock());
  CreateBr(test);

  SetInsertPoint(done);
  return results;
}

}  // namespace spoke::codegen::cpu
