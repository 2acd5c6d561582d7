#include "codegen/passes/aliasing.hpp"

#include "codegen/core/functions.hpp"
#include "codegen/passes/atomics.hpp"

#include <spoke/builtins.hpp>

#include "codegen/core/builtins.hpp"
#include "codegen/passes/closure.hpp"

#include <llvm/ADT/SmallBitVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Support/FormatVariadic.h>

#include <algorithm>
#include <map>

namespace spoke::codegen {
namespace {

/// A kernel sees several memories, which never overlap. An access touches a set of them.
using memory_set = llvm::SmallBitVector;

/// The numbered arrays of the variant follow these.
enum memory_kind : unsigned { private_memory, local_memory, workspace, other_global_memory, first_array };

class memory_map {
public:
  explicit memory_map(const kernel_module& kernel) : closure_(kernel.entry->getArg(0)) {
    std::map<std::uint32_t, unsigned> numbered;
    for (const auto& [load, field] : field_loads(kernel)) {
      const auto& promised = kernel.job.variant.pointers;
      const auto known = std::ranges::find(promised, field.offset, &format::known_pointer::offset);
      if (known == promised.end() || known->array == 0) continue;
      arrays_[load] = numbered.try_emplace(known->array, first_array + numbered.size()).first->second;
    }
    count_ = first_array + numbered.size();
  }

  unsigned count() const { return count_; }

  memory_set touched_through(const llvm::Value* pointer) const {
    llvm::SmallVector<const llvm::Value*> objects;
    llvm::getUnderlyingObjects(pointer, objects, nullptr, 0);
    memory_set memories(count_);
    for (const llvm::Value* object : objects) add(object, memories);
    return memories;
  }

private:
  void add(const llvm::Value* object, memory_set& memories) const {
    const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(object);
    const auto* load = llvm::dyn_cast<llvm::LoadInst>(object);
    const std::optional<builtin> called = builtin_of(*object);
    if (called == builtin::dynamic_local || called == builtin::scratch ||
        (variable && is_local_variable(*variable))) {
      memories.set(local_memory);
    } else if (called == builtin::workspace) {
      memories.set(workspace);
    } else if (const auto known = arrays_.find(object); known != arrays_.end()) {
      memories.set(known->second);
    } else if (load && llvm::getUnderlyingObject(load->getPointerOperand(), 0) == closure_) {
      memories.set(other_global_memory, count_);
    } else if (llvm::isa<llvm::AllocaInst>(object)) {
      memories.set(private_memory);
    } else if (object != closure_ && !(variable && variable->isConstant()) &&
               !llvm::isa<llvm::ConstantData>(object)) {
      memories.set();
    }
  }

  const llvm::Value* closure_;
  llvm::DenseMap<const llvm::Value*, unsigned> arrays_;
  unsigned count_ = 0;
};

/// The memories of an instruction that touches only what its operands point to.
std::optional<memory_set> memories_of(const llvm::Instruction& instruction, const memory_map& map) {
  if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) {
    if (!call->onlyAccessesInaccessibleMemOrArgMem()) return std::nullopt;
    memory_set memories(map.count());
    for (const llvm::Value* argument : call->args()) {
      if (argument->getType()->isPointerTy()) memories |= map.touched_through(argument);
    }
    return memories;
  }
  const llvm::Value* pointer = llvm::getLoadStorePointerOperand(&instruction);
  if (!pointer || instruction.isAtomic() || instruction.isVolatile()) return std::nullopt;
  return map.touched_through(pointer);
}

/// Null unless it is an atomic builtin.
const llvm::Value* atomic_address(const llvm::CallInst& call) {
  const std::optional<builtin> called = builtin_of(call);
  if (called == builtin::atomic32 || called == builtin::atomic64) return call.getArgOperand(1);
  const bool compares = called == builtin::compare_exchange32 || called == builtin::compare_exchange64;
  return compares ? call.getArgOperand(0) : nullptr;
}

/// Of a barrier, a fence or an atomic.
scope scope_of(const llvm::CallInst& call) {
  return constant_argument<scope>(call, call.arg_size() - 1).value_or(scope::system);
}

/// Of a fence or an atomic.
bool acquires(const llvm::CallInst& call) {
  const auto wanted = constant_argument<order>(call, call.arg_size() - 2);
  return wanted != order::relaxed && wanted != order::release;
}

/// Whether the kernel may see what another launch writes meanwhile. That takes an atomic read of memory that
/// the other can reach, which acquires by itself or with a fence.
bool hears_other_launches(const llvm::Function& function, const memory_map& map) {
  bool reads = false;
  bool fences = false;
  for (const llvm::Instruction& instruction : llvm::instructions(function)) {
    if (kept_callee(instruction) && listens(instruction)) return true;
    const std::optional<builtin> called = builtin_of(instruction);
    if (!called) continue;
    const auto& call = llvm::cast<llvm::CallInst>(instruction);
    if (called == builtin::group_barrier || called == builtin::sub_group_barrier ||
        (called == builtin::fence && acquires(call))) {
      fences |= scope_of(call) >= scope::device;
    }
    const llvm::Value* address = atomic_address(call);
    if (!address || call.use_empty() || scope_of(call) < scope::device) continue;
    if (map.touched_through(address).reset(private_memory, other_global_memory).none()) continue;
    if (acquires(call)) return true;
    reads = true;
  }
  return reads && fences;
}

/// The memories that may change at an instruction, apart from what other launches write.
memory_set written_by(const llvm::Instruction& instruction, const memory_map& map) {
  memory_set none(map.count());
  if (!instruction.mayWriteToMemory()) return none;
  if (const auto* transfer = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction)) {
    return map.touched_through(transfer->getRawDest());
  }
  if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) {
    if (call->doesNotReturn()) return none;
    // These show what other work-items of this launch wrote, and those writes are all in the function.
    // At system scope they could show what the host wrote.
    const std::optional<builtin> called = builtin_of(*call);
    if (called == builtin::group_barrier || called == builtin::sub_group_barrier || called == builtin::fence)
      return scope_of(*call) < scope::system ? none : ~none;
    if (called == builtin::segment_barrier) return none;
    if (const llvm::Value* address = atomic_address(*call); address && scope_of(*call) < scope::system)
      return map.touched_through(address);
  }
  return memories_of(instruction, map).value_or(~none);
}

void append_scopes(llvm::Instruction& instruction, unsigned kind, const memory_set& memories,
                   llvm::ArrayRef<llvm::Metadata*> scopes) {
  llvm::SmallVector<llvm::Metadata*> chosen;
  for (const unsigned memory : memories.set_bits()) chosen.push_back(scopes[memory]);
  llvm::MDNode* list = llvm::MDNode::get(instruction.getContext(), chosen);
  instruction.setMetadata(kind, llvm::MDNode::concatenate(instruction.getMetadata(kind), list));
}

}  // namespace

void separate_memories(kernel_module& kernel) {
  const memory_map map(kernel);
  llvm::MDBuilder builder(kernel.context);
  llvm::MDNode* domain = builder.createAnonymousAliasScopeDomain("memory");
  llvm::SmallVector<llvm::Metadata*> scopes(map.count());
  for (llvm::Metadata*& scope : scopes) scope = builder.createAnonymousAliasScope(domain);

  memory_set written(map.count(), hears_other_launches(*kernel.entry, map));
  for (const llvm::Instruction& instruction : llvm::instructions(*kernel.entry)) {
    written |= written_by(instruction, map);
  }
  // These hold something else for every work-item or work-group.
  written.set(private_memory).set(local_memory);

  for (llvm::Instruction& instruction : llvm::instructions(*kernel.entry)) {
    const std::optional<memory_set> memories = memories_of(instruction, map);
    if (!memories || memories->none() || memories->all()) continue;
    append_scopes(instruction, llvm::LLVMContext::MD_alias_scope, *memories, scopes);
    append_scopes(instruction, llvm::LLVMContext::MD_noalias, ~*memories, scopes);
    if (llvm::isa<llvm::LoadInst>(instruction) && !memories->anyCommon(written)) {
      instruction.setMetadata(llvm::LLVMContext::MD_invariant_load, llvm::MDNode::get(kernel.context, {}));
    }
  }

  if (const unsigned arrays = map.count() - first_array) {
    written.reset(0, first_array);
    kernel.report(llvm::formatv("specialised for {0} distinct arrays, {1} of them only read", arrays,
                                arrays - written.count()));
  }
}

}  // namespace spoke::codegen
