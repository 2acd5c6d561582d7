#include "codegen/cpu/scalar/prepare.hpp"

#include "codegen/core/errors.hpp"
#include "codegen/cpu/scalar/region.hpp"
#include "codegen/passes/loop_entries.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/MemoryLocation.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

namespace spoke::codegen::cpu {

using namespace llvm;

namespace {

constexpr std::uint64_t widest_element = 8;
/// A longer copy becomes a loop, or stays a call.
constexpr std::uint64_t most_unrolled_elements = 16;

/// The instructions that use a variable's address for anything but making another address.
SmallVector<Use*> accesses_of(AllocaInst& variable) {
  SmallVector<Use*> accesses;
  SmallSetVector<Value*, 16> addresses;
  addresses.insert(&variable);
  for (std::size_t next = 0; next < addresses.size(); ++next) {
    for (Use& use : addresses[next]->uses()) {
      if (isa<GetElementPtrInst, PHINode, SelectInst>(use.getUser())) {
        addresses.insert(use.getUser());
      } else if (!isa<ICmpInst>(use.getUser())) {
        accesses.push_back(&use);
      }
    }
  }
  return accesses;
}

std::uint64_t bytes_accessed(const Instruction& access) {
  return access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access));
}

/// The size of the largest load or store, or 0 if there is none.
std::uint64_t element_size(ArrayRef<Use*> accesses) {
  std::uint64_t largest = 0;
  for (const Use* use : accesses) {
    const auto& access = *cast<Instruction>(use->getUser());
    if (isa<LoadInst, StoreInst>(access)) largest = std::max(largest, bytes_accessed(access));
  }
  return largest;
}

/// Whether the use is a load or a store that stays within one element of its variable.
bool can_interleave(const Use* use) {
  const auto& access = *cast<Instruction>(use->getUser());
  if (!isa<LoadInst, StoreInst>(access) || use->getOperandNo() != (isa<StoreInst>(access) ? 1 : 0))
    return false;
  SmallVector<const Value*> objects;
  getUnderlyingObjects(use->get(), objects, nullptr, /*MaxLookup=*/0);
  const std::uint64_t bytes = bytes_accessed(access);
  return objects.size() == 1 && isPowerOf2_64(bytes) && bytes <= widest_element &&
         getLoadStoreAlignment(&access) >= bytes;
}

void expand_copy(MemIntrinsic& copy, std::uint64_t element, std::uint64_t count) {
  IRBuilder<> builder(&copy);
  IntegerType* type = builder.getIntNTy(8 * element);
  const auto read = [&](Value* index) -> Value* {
    if (auto* transfer = dyn_cast<MemTransferInst>(&copy)) {
      return builder.CreateAlignedLoad(type, builder.CreateInBoundsGEP(type, transfer->getRawSource(), index),
                                       commonAlignment(transfer->getSourceAlign().valueOrOne(), element));
    }
    return builder.CreateMul(builder.CreateZExt(cast<MemSetInst>(copy).getValue(), type),
                             builder.getInt(APInt::getSplat(8 * element, APInt(8, 1))));
  };
  const auto write = [&](Value* index, Value* value) {
    builder.CreateAlignedStore(value, builder.CreateInBoundsGEP(type, copy.getRawDest(), index),
                               commonAlignment(copy.getDestAlign().valueOrOne(), element));
  };
  if (count > most_unrolled_elements) {
    const auto [body, index] = SplitBlockAndInsertSimpleForLoop(builder.getInt64(count), copy.getIterator());
    builder.SetInsertPoint(body);
    write(index, read(index));
  } else {
    SmallVector<Value*> values;
    for (std::uint64_t index = 0; index < count; ++index) values.push_back(read(builder.getInt64(index)));
    for (const auto& [index, value] : enumerate(values)) write(builder.getInt64(index), value);
  }
  copy.eraseFromParent();
}

template <typename Kind>
std::vector<Kind*> all_of_kind(Function& function) {
  std::vector<Kind*> found;
  for (Instruction& instruction : instructions(function)) {
    if (auto* match = dyn_cast<Kind>(&instruction)) found.push_back(match);
  }
  return found;
}

}  // namespace

void drop_hints(Function& function) {
  for (IntrinsicInst* call : all_of_kind<IntrinsicInst>(function)) {
    const bool is_hint = call->isAssumeLikeIntrinsic() || call->getIntrinsicID() == Intrinsic::donothing;
    if (is_hint && call->use_empty()) call->eraseFromParent();
  }
}

void expand_copies(Function& function) {
  for (MemIntrinsic* copy : all_of_kind<MemIntrinsic>(function)) {
    const auto* length = dyn_cast<ConstantInt>(copy->getLength());
    if (!length || copy->isVolatile() || !isa<MemTransferInst, MemSetInst>(copy)) continue;
    std::uint64_t element = copy->getDestAlign() == 8 ? 8 : 4;
    bool touches_variable = false;
    for (Value* operand : copy->args()) {
      auto* variable = dyn_cast<AllocaInst>(getUnderlyingObject(operand, 0));
      if (!variable) continue;
      touches_variable = true;
      if (const std::uint64_t size = element_size(accesses_of(*variable))) element = size;
    }
    element = MinAlign(element | widest_element, length->getZExtValue());
    const std::uint64_t count = length->getZExtValue() / element;
    if (count <= most_unrolled_elements || (touches_variable && !isa<MemMoveInst>(copy))) {
      expand_copy(*copy, element, count);
    }
  }
}

void mark_unshared_atomics(Function& region) {
  for (Instruction& instruction : instructions(region)) {
    if (!instruction.isAtomic() || isa<FenceInst>(instruction)) continue;
    // Programs update global memory from several work-groups with the scope of one, and GPUs let them.
    const bool is_shared = memory_behind(MemoryLocation::get(&instruction).Ptr) == memory_kind::anywhere;
    setAtomicSyncScopeID(&instruction, is_shared ? SyncScope::System : SyncScope::SingleThread);
  }
}

void lower_unshared_atomics(Function& function) {
  for (AtomicRMWInst* update : all_of_kind<AtomicRMWInst>(function)) {
    if (update->getSyncScopeID() == SyncScope::SingleThread) lowerAtomicRMWInst(update);
  }
  for (AtomicCmpXchgInst* exchange : all_of_kind<AtomicCmpXchgInst>(function)) {
    if (exchange->getSyncScopeID() == SyncScope::SingleThread) lowerAtomicCmpXchgInst(exchange);
  }
}

void make_structured(Function& function, processor& cpu) {
  cpu.run(function, "lower-switch,unreachableblockelim");
  if (has_cycle_with_several_entries(function)) cpu.run(function, join_loop_entries);
  // loop-simplify may split a loop with several back edges into a nest, whose inner loop has several exits.
  constexpr unsigned most_rounds = 8;
  const auto has_one_exit = [](const Loop* loop) {
    return loop->hasNoExitBlocks() || loop->getUniqueExitBlock();
  };
  for (unsigned round = 0; round < most_rounds; ++round) {
    cpu.run(function, "unify-loop-exits,loop-simplify,lcssa");
    if (all_of(cpu.loops(function).getLoopsInPreorder(), has_one_exit)) return;
  }
  internal_error("a loop of the kernel keeps several exits");
}

void hoist_indices(Function& region) {
  BasicBlock& entry = region.getEntryBlock();
  Instruction* first_change = &*find_if(entry, [](const Instruction& instruction) {
    return changes_memory(instruction) || instruction.isTerminator();
  });
  // What is known from the start, and whether it is computed early enough.
  DenseMap<const Value*, bool> known;
  const auto hoist = [&](const auto& self, Instruction& instruction) -> void {
    if (std::exchange(known[&instruction], true)) return;
    for (Value* operand : instruction.operand_values()) {
      if (auto* input = dyn_cast<Instruction>(operand)) self(self, *input);
    }
    instruction.moveBefore(first_change->getIterator());
    instruction.dropUBImplyingAttrsAndMetadata({LLVMContext::MD_invariant_load});
  };

  bool changed = false;
  for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&region)) {
    for (Instruction& instruction : make_early_inc_range(*block)) {
      changed |= changes_memory(instruction);
      const bool is_constant = loads_launch_constant(instruction);
      const bool is_index = instruction.getType()->isIntOrPtrTy() && !instruction.mayReadOrWriteMemory() &&
                            isSafeToSpeculativelyExecute(&instruction);
      const auto is_known = [&](const Value* operand) {
        return !isa<Instruction>(operand) || known.contains(operand);
      };
      if (!(is_constant || is_index) || !all_of(instruction.operand_values(), is_known)) continue;
      known[&instruction] = block == &entry && !changed;
      if (changed || is_constant) hoist(hoist, instruction);
    }
  }
}

std::uint64_t spread_size(const AllocaInst& variable) {
  return alignTo(*variable.getAllocationSize(variable.getDataLayout()),
                 std::max(variable.getAlign(), Align(widest_element)));
}

void spread_variable(IRBuilderBase& builder, AllocaInst& variable, Value* base, Value* index, Value* count) {
  const SmallVector<Use*> accesses = accesses_of(variable);
  if (!all_of(accesses, can_interleave)) {
    Value* own =
        builder.CreatePtrAdd(base, builder.CreateMul(index, builder.getInt64(spread_size(variable))));
    variable.replaceUsesWithIf(own, [&](const Use& use) { return use.getUser() != own; });
    return;
  }
  if (base != &variable) variable.replaceAllUsesWith(base);
  const std::uint64_t element = element_size(accesses);
  for (Use* use : accesses) {
    auto& access = *cast<Instruction>(use->getUser());
    IRBuilder<> at(&access);
    // CreatePtrDiff would leave a division by 1, which has no stride.
    Value* offset = at.CreateSub(at.CreatePtrToInt(use->get(), at.getInt64Ty()),
                                 at.CreatePtrToInt(base, at.getInt64Ty()));
    Value* within = bytes_accessed(access) == element ? at.getInt64(0) : at.CreateAnd(offset, element - 1);
    Value* row =
        at.CreatePtrAdd(base, at.CreateAdd(at.CreateMul(at.CreateSub(offset, within), count), within));
    use->set(at.CreatePtrAdd(row, at.CreateMul(index, at.getInt64(element))));
    setLoadStoreAlignment(&access, Align(bytes_accessed(access)));
  }
}

void spread_variables(Function& function, Value* index, Value* count) {
  for (AllocaInst* variable : variables_of(function)) {
    IRBuilder<> builder(variable->getNextNode());
    spread_variable(builder, *variable, variable, index, count);
  }
}

std::vector<AllocaInst*> variables_of(Function& function) { return all_of_kind<AllocaInst>(function); }

BasicBlock* block_of(const Use& use) {
  auto* user = cast<Instruction>(use.getUser());
  auto* phi = dyn_cast<PHINode>(user);
  return phi ? phi->getIncomingBlock(use) : user->getParent();
}

}  // namespace spoke::codegen::cpu
