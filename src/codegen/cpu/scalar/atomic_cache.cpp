#include "codegen/cpu/scalar/atomic_cache.hpp"

#include "codegen/core/builtins.hpp"
#include "codegen/cpu/scalar/region.hpp"
#include "codegen/passes/atomics.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

namespace spoke::codegen::cpu {

using namespace llvm;

namespace {

constexpr StringRef deferrable = "spoke.deferrable";
/// With 32-bit values, a table fills half of a first-level cache.
constexpr std::uint64_t most_entries = 2048;
constexpr std::uint64_t fewest_entries = 16;
/// An evicted entry waits for this many more, while its line is fetched. If it waited much longer, another
/// core would take the line back.
constexpr std::uint64_t ring_entries = 16;

bool is_combinable(const Instruction& instruction) {
  const auto* update = dyn_cast<AtomicRMWInst>(&instruction);
  return update && update->use_empty() && !update->isVolatile() &&
         update->getOrdering() == AtomicOrdering::Monotonic &&
         update->getSyncScopeID() != SyncScope::SingleThread &&
         is_contained({AtomicRMWInst::Add, AtomicRMWInst::And, AtomicRMWInst::Or, AtomicRMWInst::Xor,
                       AtomicRMWInst::Min, AtomicRMWInst::Max, AtomicRMWInst::UMin, AtomicRMWInst::UMax,
                       AtomicRMWInst::FAdd, AtomicRMWInst::FMin, AtomicRMWInst::FMax},
                      update->getOperation());
}

/// Whether `later` could see that the update has not happened, or tell another thread that it has.
bool could_notice(Instruction& later, AtomicRMWInst& update, AAResults& aliases) {
  if (!later.mayReadOrWriteMemory() || builtin_of(later) || loads_launch_constant(later)) return false;
  const auto* other = dyn_cast<AtomicRMWInst>(&later);
  if (is_combinable(later) && other->getOperation() == update.getOperation() &&
      other->getType() == update.getType())
    return false;
  // An atomic on the thread's own memory, or a fence of the work-group's scope, tells no other thread.
  const bool stays_in_thread = getAtomicSyncScopeID(&later) == SyncScope::SingleThread;
  if (stays_in_thread && isa<FenceInst>(later)) return false;
  const std::optional<MemoryLocation> place = MemoryLocation::getOrNone(&later);
  if (!place || (later.isAtomic() && !stays_in_thread && !is_combinable(later))) return true;
  return memory_behind(place->Ptr) == memory_kind::anywhere &&
         !aliases.isNoAlias(
             MemoryLocation::getBeforeOrAfter(place->Ptr, place->AATags),
             MemoryLocation::getBeforeOrAfter(update.getPointerOperand(), update.getAAMetadata()));
}

/// A direct-mapped table of addresses, each with the combination of the operands that wait for it. The ring
/// of evicted entries follows it in the same arrays.
class table {
public:
  table(const AtomicRMWInst& model, IRBuilderBase& builder, Value* work_items)
      : operation_(model.getOperation()), type_(model.getType()) {
    addresses_ = builder.CreateAlloca(ArrayType::get(builder.getPtrTy(), most_entries + ring_entries));
    values_ = builder.CreateAlloca(ArrayType::get(type_, most_entries + ring_entries));
    evictions_ = builder.CreateAlloca(builder.getInt64Ty());
    builder.CreateStore(builder.getInt64(0), evictions_);
    // A short run must not spend its time on a large table.
    Value* wanted = builder.CreateBinaryIntrinsic(
        Intrinsic::umin, builder.CreateOr(work_items, fewest_entries), builder.getInt64(most_entries));
    size_ = builder.CreateLShr(builder.getInt64(1ULL << 63),
                               builder.CreateBinaryIntrinsic(Intrinsic::ctlz, wanted, builder.getTrue()));
    builder.CreateMemSet(addresses_, builder.getInt8(0),
                         builder.CreateMul(all_entries(builder), builder.getInt64(sizeof(void*))), Align(8));
  }

  void take(AtomicRMWInst& update) const {
    IRBuilder<> builder(&update);
    Value* address = update.getPointerOperand();
    Value* number = builder.CreateLShr(builder.CreatePtrToInt(address, builder.getInt64Ty()),
                                       Log2_32(type_->getScalarSizeInBits() / 8));
    // Arrays that are updated together often lie a power of two apart.
    number = builder.CreateAdd(
        number, builder.CreateMul(builder.CreateLShr(number, Log2_64(most_entries)), builder.getInt64(83)));
    Value* index = builder.CreateAnd(number, builder.CreateSub(size_, builder.getInt64(1)));
    Value* owner = builder.CreateGEP(builder.getPtrTy(), addresses_, index);
    Value* value = builder.CreateGEP(type_, values_, index);

    Instruction* hit = nullptr;
    Instruction* miss = nullptr;
    SplitBlockAndInsertIfThenElse(
        builder.CreateICmpEQ(builder.CreateLoad(builder.getPtrTy(), owner), address), update.getIterator(),
        &hit, &miss);
    builder.SetInsertPoint(hit);
    builder.CreateStore(
        buildAtomicRMWValue(operation_, builder, builder.CreateLoad(type_, value), update.getValOperand()),
        value);

    evict(owner, value, miss);
    builder.SetInsertPoint(miss);
    builder.CreateStore(address, owner);
    builder.CreateStore(update.getValOperand(), value);
    update.eraseFromParent();
  }

  void empty(Instruction* before) const {
    IRBuilder<> builder(before);
    const auto [body, index] = SplitBlockAndInsertSimpleForLoop(all_entries(builder), before->getIterator());
    apply(index, body);
  }

private:
  Value* all_entries(IRBuilderBase& builder) const {
    return builder.CreateAdd(size_, builder.getInt64(ring_entries));
  }

  void evict(Value* owner, Value* value, Instruction* before) const {
    IRBuilder<> builder(before);
    Value* address = builder.CreateLoad(builder.getPtrTy(), owner);
    builder.CreateIntrinsic(Intrinsic::prefetch, {address->getType()},
                            {address, /*write=*/builder.getInt32(1), /*locality=*/builder.getInt32(3),
                             /*data=*/builder.getInt32(1)});
    Value* count = builder.CreateLoad(builder.getInt64Ty(), evictions_);
    builder.CreateStore(builder.CreateAdd(count, builder.getInt64(1)), evictions_);
    Value* oldest = builder.CreateAdd(size_, builder.CreateAnd(count, ring_entries - 1));
    apply(oldest, before);
    builder.SetInsertPoint(before);
    builder.CreateStore(address, builder.CreateGEP(builder.getPtrTy(), addresses_, oldest));
    builder.CreateStore(builder.CreateLoad(type_, value), builder.CreateGEP(type_, values_, oldest));
  }

  void apply(Value* index, Instruction* before) const {
    IRBuilder<> builder(before);
    Value* address =
        builder.CreateLoad(builder.getPtrTy(), builder.CreateGEP(builder.getPtrTy(), addresses_, index));
    builder.SetInsertPoint(
        SplitBlockAndInsertIfThen(builder.CreateIsNotNull(address), before->getIterator(), false));
    builder.CreateAtomicRMW(operation_, address,
                            builder.CreateLoad(type_, builder.CreateGEP(type_, values_, index)), {},
                            AtomicOrdering::Monotonic);
  }

  AtomicRMWInst::BinOp operation_;
  Type* type_;
  Value* addresses_;
  Value* values_;
  Value* evictions_;
  Value* size_;
};

}  // namespace

unsigned mark_deferrable_atomics(Function& body, processor& cpu) {
  // A work-item that reads an atomic may be waiting for an update.
  const auto hears_other_threads = [](const Instruction& instruction) {
    return listens(instruction) && getAtomicSyncScopeID(&instruction) != SyncScope::SingleThread;
  };
  if (any_of(instructions(body), hears_other_threads)) return 0;
  unsigned count = 0;
  for (Instruction& update : instructions(body)) {
    if (!is_combinable(update)) continue;
    const auto objects = [&](Instruction& later) {
      return could_notice(later, cast<AtomicRMWInst>(update), cpu.aliases(body)) &&
             isPotentiallyReachable(&update, &later, nullptr, &cpu.dominators(body), &cpu.loops(body));
    };
    if (any_of(instructions(body), objects)) continue;
    update.setMetadata(deferrable, MDNode::get(body.getContext(), {}));
    ++count;
  }
  return count;
}

void defer_atomics(IRBuilderBase& start, Value* work_items) {
  MapVector<std::pair<unsigned, Type*>, std::vector<AtomicRMWInst*>> kinds;
  Instruction* end = nullptr;
  for (Instruction& instruction : instructions(start.GetInsertBlock()->getParent())) {
    if (isa<ReturnInst>(instruction)) end = &instruction;
    auto* update = dyn_cast<AtomicRMWInst>(&instruction);
    if (!update || !update->hasMetadata(deferrable)) continue;
    // Only the lanes' unused results can use it.
    update->replaceAllUsesWith(PoisonValue::get(update->getType()));
    kinds[{update->getOperation(), update->getType()}].push_back(update);
  }
  for (const std::vector<AtomicRMWInst*>& updates : make_second_range(kinds)) {
    const table waiting(*updates.front(), start, work_items);
    for (AtomicRMWInst* update : updates) waiting.take(*update);
    waiting.empty(end);
  }
}

}  // namespace spoke::codegen::cpu
