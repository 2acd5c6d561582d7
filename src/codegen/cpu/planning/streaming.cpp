#include "codegen/cpu/planning/streaming.hpp"

#include "codegen/cpu/planning/access_plan.hpp"
#include "codegen/cpu/scalar/region.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace spoke::codegen::cpu {

using namespace llvm;

namespace {

constexpr StringRef streamable = "spoke.streamable";

/// Whether this may tell another thread that earlier stores are done. x86's ordinary stores keep their order
/// with no instruction, but those that bypass the caches do not.
bool may_signal(const Instruction& instruction) {
  return instruction.isAtomic() && getAtomicSyncScopeID(&instruction) != SyncScope::SingleThread;
}

bool fills_in_order(const StoreInst& store, const pattern_analysis& patterns) {
  return store.hasMetadata(streamable) && fits_vectors(store) &&
         patterns[store.getPointerOperand()].stride == element_bytes(store) &&
         !patterns.loops.getLoopFor(store.getParent()) && patterns.control().runs_unmasked(store.getParent());
}

}  // namespace

void mark_streamable_stores(Function& kernel, const LoopInfo& loops) {
  // Arm's cores notice by themselves that whole lines are being written.
  if (format::host_is_arm) return;
  for (const Function& function : *kernel.getParent()) {
    if (any_of(instructions(function), may_signal)) return;
  }
  SmallPtrSet<const Value*, 16> read;
  for (const Instruction& instruction : instructions(kernel)) {
    if (isa<LoadInst>(instruction)) read.insert(getUnderlyingObject(instruction.getOperand(0), 0));
  }
  for (Instruction& store : instructions(kernel)) {
    if (!isa<StoreInst>(store) || loops.getLoopFor(store.getParent())) continue;
    const Value* array = getUnderlyingObject(getLoadStorePointerOperand(&store), 0);
    if (loads_launch_constant(*array) && !read.contains(array))
      store.setMetadata(streamable, MDNode::get(kernel.getContext(), {}));
  }
}

bool can_stream(const StoreInst& store, const pattern_analysis& patterns) {
  return fills_in_order(store, patterns) && element_bytes(store) * patterns.lanes.width >= cache_line;
}

unsigned width_for_streaming(const pattern_analysis& patterns) {
  std::int64_t width = 0;
  for (const Instruction& instruction : instructions(patterns.region)) {
    if (const auto* store = dyn_cast<StoreInst>(&instruction); store && fills_in_order(*store, patterns))
      width = std::max(width, cache_line / element_bytes(*store));
  }
  return width;
}

std::uint64_t bytes_in_order(const pattern_analysis& patterns) {
  DenseMap<const Value*, std::uint64_t> arrays;
  for (const Instruction& access : instructions(patterns.region)) {
    const Value* pointer = getLoadStorePointerOperand(&access);
    if (!pointer || !patterns[pointer].stride || patterns.loops.getLoopFor(access.getParent()) ||
        memory_behind(pointer) != memory_kind::anywhere)
      continue;
    arrays[getUnderlyingObject(pointer, 0)] =
        std::clamp<std::int64_t>(*patterns[pointer].stride, 0, cache_line);
  }
  return sum_of(make_second_range(arrays));
}

}  // namespace spoke::codegen::cpu
