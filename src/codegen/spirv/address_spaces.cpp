#include "codegen/core/functions.hpp"
#include "codegen/gpu/entry.hpp"
#include "codegen/spirv/instructions.hpp"
#include "codegen/spirv/steps.hpp"
#include "ir/pass_runner.hpp"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Operator.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Scalar/InferAddressSpaces.h>

namespace spoke::codegen::spirv {
namespace {

using llvm::Value;

bool is_host_pointer(const llvm::Type* type) {
  return type->isPointerTy() && type->getPointerAddressSpace() == 0;
}

/// The integer that variables of this size and alignment are made of.
llvm::IntegerType* word_for(llvm::LLVMContext& context, std::uint64_t bytes, llvm::Align alignment) {
  return llvm::IntegerType::get(context,
                                llvm::commonAlignment(alignment, bytes | sizeof(std::uint64_t)).value() * 8);
}

/// Rebuilds a table as words in global memory, and returns its address as the host's kind of pointer. The
/// kernel's first instructions copy a table that holds pointers, since drivers do not agree on those.
Value* rebuild_table(llvm::GlobalVariable& table, builder_type& builder) {
  const llvm::DataLayout& layout = table.getDataLayout();
  const std::uint64_t bytes = std::max<std::uint64_t>(layout.getTypeAllocSize(table.getValueType()), 1);
  const llvm::Align alignment =
      std::max(layout.getPreferredAlign(&table), llvm::Align(sizeof(std::uint64_t)));
  llvm::SmallVector<llvm::Constant*> words;
  for (std::uint64_t offset = 0; offset < bytes; offset += sizeof(std::uint64_t)) {
    llvm::Constant* word = llvm::ConstantFoldLoadFromConst(table.getInitializer(), builder.getInt64Ty(),
                                                           llvm::APInt(64, offset), layout);
    words.push_back(word && !llvm::isa<llvm::UndefValue>(word) ? word : builder.getInt64(0));
  }
  auto* type = llvm::ArrayType::get(builder.getInt64Ty(), words.size());
  if (!table.getInitializer()->needsRelocation()) {
    auto* rebuilt =
        new llvm::GlobalVariable(*table.getParent(), type, true, llvm::GlobalValue::InternalLinkage,
                                 llvm::ConstantArray::get(type, words), "table", nullptr,
                                 llvm::GlobalValue::NotThreadLocal, global_space);
    rebuilt->setAlignment(alignment);
    return builder.Insert(new llvm::AddrSpaceCastInst(rebuilt, builder.getPtrTy()));
  }
  llvm::AllocaInst* copy = builder_type(&builder.GetInsertBlock()->front()).CreateAlloca(type);
  copy->setAlignment(alignment);
  for (const auto [index, word] : llvm::enumerate(words)) {
    builder.CreateStore(word, builder.CreateConstInBoundsGEP1_64(word->getType(), copy, index));
  }
  return copy;
}

void move_tables(kernel_module& kernel) {
  llvm::SmallVector<llvm::Constant*> tables;
  llvm::SmallVector<Value*> addresses;
  for (llvm::GlobalVariable& table : kernel.module->globals()) tables.push_back(&table);
  llvm::BasicBlock& start = kernel.entry->front();
  builder_type builder(&start, start.getFirstNonPHIOrDbgOrAlloca());
  for (llvm::Constant* table : tables) {
    Value* address = addresses.emplace_back(rebuild_table(llvm::cast<llvm::GlobalVariable>(*table), builder));
    // Before the copies, which may hold it.
    auto* cast = llvm::dyn_cast<llvm::AddrSpaceCastInst>(address);
    if (cast) cast->moveBefore(start, start.getFirstNonPHIOrDbgOrAlloca());
  }
  for (llvm::Constant* table : tables) llvm::cast<llvm::GlobalVariable>(table)->setInitializer(nullptr);
  llvm::convertUsersOfConstantsToInstructions(tables);
  for (const auto [table, address] : llvm::zip(tables, addresses)) {
    table->removeDeadConstantUsers();
    table->replaceAllUsesWith(address);
    llvm::cast<llvm::GlobalVariable>(table)->eraseFromParent();
  }
}

/// Null, poison, or a number that the user made a pointer of.
Value* generic_constant(llvm::Constant& pointer, llvm::PointerType* generic, llvm::BasicBlock& start) {
  if (llvm::isa<llvm::UndefValue, llvm::ConstantPointerNull>(pointer))
    return llvm::ConstantPointerNull::get(generic);
  llvm::Constant* number =
      llvm::ConstantFoldCastOperand(llvm::Instruction::PtrToInt, &pointer,
                                    llvm::Type::getInt64Ty(pointer.getContext()), start.getDataLayout());
  return new llvm::IntToPtrInst(number, generic, "", start.getFirstNonPHIOrDbgOrAlloca());
}

/// Changes the type of every pointer in place. Variables stay private, and are used through casts.
void make_pointers_generic(llvm::Function& function) {
  auto* generic = llvm::PointerType::get(function.getContext(), generic_space);
  llvm::SmallVector<Value*> variables{function.getArg(0)};
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (llvm::isa<llvm::AllocaInst>(instruction)) {
      variables.push_back(&instruction);
      continue;
    }
    if (is_host_pointer(instruction.getType())) instruction.mutateType(generic);
    for (llvm::Use& operand : instruction.operands()) {
      auto* constant = llvm::dyn_cast<llvm::Constant>(operand);
      if (constant && is_host_pointer(constant->getType()) && !llvm::isa<llvm::Function>(constant)) {
        operand = generic_constant(*constant, generic, function.front());
      }
    }
  }
  for (Value* variable : variables) {
    auto* instruction = llvm::dyn_cast<llvm::Instruction>(variable);
    if (instruction) instruction->moveBefore(function.front(), function.front().begin());
    auto* cast =
        new llvm::AddrSpaceCastInst(variable, generic, "", function.front().getFirstNonPHIOrDbgOrAlloca());
    for (llvm::Use& use : llvm::make_early_inc_range(variable->uses())) {
      // The only calls that take pointers by now are those made for a private variable.
      if (use.getUser() != cast && !llvm::isa<llvm::CallInst>(use.getUser())) use.set(cast);
    }
  }
}

/// The scalar of which the type is an array, if it is one.
llvm::Type* element_of(llvm::Type* type) {
  while (type->isArrayTy() ||
         (type->isStructTy() && llvm::cast<llvm::StructType>(type)->containsHomogeneousTypes())) {
    type = type->getContainedType(0);
  }
  const bool ordinary =
      type->isFloatTy() || type->isDoubleTy() ||
      (type->isIntegerTy() && llvm::is_contained({8U, 16U, 32U, 64U}, type->getIntegerBitWidth()));
  return ordinary ? type : nullptr;
}

Value* flatten_variable(builder_type& builder, llvm::AllocaInst& variable) {
  const llvm::DataLayout& layout = variable.getDataLayout();
  const std::uint64_t bytes = std::max<std::uint64_t>(*variable.getAllocationSize(layout), 1);
  llvm::Type* element = element_of(variable.getAllocatedType());
  if (!element || layout.getABITypeAlign(element) < std::min(variable.getAlign(), llvm::Align(4))) {
    element = word_for(builder.getContext(), bytes, variable.getAlign());
  }
  llvm::AllocaInst* flat = builder.CreateAlloca(
      llvm::ArrayType::get(element, llvm::divideCeil(bytes, layout.getTypeAllocSize(element))));
  flat->setAlignment(variable.getAlign());
  return flat;
}

/// Steps by whole elements where it can: that is how drivers recognise neighbouring work-items' accesses.
Value* flatten_address(builder_type& builder, llvm::GetElementPtrInst& address) {
  const llvm::DataLayout& layout = address.getDataLayout();
  llvm::SmallMapVector<Value*, llvm::APInt, 4> scaled;
  llvm::APInt constant(64, 0);
  address.collectOffset(layout, 64, scaled, constant);

  llvm::Type* element = element_of(address.getResultElementType());
  // LLVM's flags hold for the whole address, and so for a part only if that is all of it.
  const bool in_bounds = address.isInBounds() && scaled.size() + !constant.isZero() == 1;
  Value* result = address.getPointerOperand();
  const auto step = [&](Value* index, std::int64_t bytes) {
    llvm::Type* unit = element && bytes % std::int64_t(layout.getTypeAllocSize(element)) == 0
                           ? element
                           : builder.getInt8Ty();
    Value* count = builder.getInt64(bytes / std::int64_t(layout.getTypeAllocSize(unit)));
    index = builder.CreateSExtOrTrunc(index, builder.getInt64Ty());
    if (count != builder.getInt64(1))
      index = builder.CreateMul(index, count, "", false, address.isInBounds());
    auto* next = llvm::GetElementPtrInst::Create(unit, result, index);
    next->setIsInBounds(in_bounds);
    result = builder.Insert(next);
  };
  for (const auto& [index, scale] : scaled) step(index, scale.getSExtValue());
  if (!constant.isZero()) step(builder.getInt64(1), constant.getSExtValue());
  return result;
}

/// The back end guesses a pointer's type from its uses. It needs one type where pointers meet, and it changes
/// a variable's type, and so its size, to suit a direct use. A step of no bytes settles both.
void settle_pointer_operands(llvm::Instruction& user) {
  if (llvm::isa<llvm::GetElementPtrInst>(user)) return;
  auto* phi = llvm::dyn_cast<llvm::PHINode>(&user);
  llvm::SmallDenseMap<std::pair<Value*, llvm::Instruction*>, Value*> made;
  for (llvm::Use& operand : user.operands()) {
    if (!operand->getType()->isPointerTy()) continue;
    if (!llvm::isa<llvm::PHINode, llvm::SelectInst>(user) &&
        !llvm::isa<llvm::AllocaInst, llvm::Argument, llvm::GlobalVariable>(operand))
      continue;
    llvm::Instruction* before = phi ? phi->getIncomingBlock(operand)->getTerminator() : &user;
    builder_type builder(before);
    Value*& bytes = made[{operand, before}];
    if (!bytes)
      bytes =
          builder.Insert(llvm::GetElementPtrInst::Create(builder.getInt8Ty(), operand, builder.getInt64(0)));
    operand = bytes;
  }
}

}  // namespace

void assign_address_spaces(kernel_module& kernel) {
  mark_closure_pointers(*kernel.entry, global_space);
  move_tables(kernel);
  for (llvm::Function* function : defined_functions(*kernel.module)) {
    make_pointers_generic(*function);
    llvm::InferAddressSpacesPass(generic_space).run(*function, ir::pass_runner().analyses());
  }
  kernel.run_llvm_passes("function(adce)");

  if (kernel.job.target.spirv.generic_pointers) return;
  for (const llvm::Instruction* instruction : all_instructions(*kernel.module)) {
    const Value* address = llvm::getLoadStorePointerOperand(instruction);
    if (address && address->getType()->getPointerAddressSpace() == generic_space) {
      kernel.refuse(
          "it uses a pointer that may point to any memory, and the device has no generic address space");
    }
  }
}

void simplify_addresses(kernel_module& kernel) {
  rewrite(kernel, [](builder_type& builder, llvm::Instruction& instruction) -> Value* {
    if (auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction))
      return flatten_variable(builder, *variable);
    auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction);
    return address ? flatten_address(builder, *address) : nullptr;
  });
  kernel.run_llvm_passes("function(early-cse,adce),globaldce");
  for (llvm::Instruction* instruction : instructions_in_order(kernel)) {
    settle_pointer_operands(*instruction);
    instruction->dropUnknownNonDebugMetadata();
  }
}

}  // namespace spoke::codegen::spirv
