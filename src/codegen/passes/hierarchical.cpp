#include "codegen/passes/hierarchical.hpp"

#include "codegen/core/functions.hpp"

#include <spoke/builtins.hpp>

#include "codegen/core/builtins.hpp"
#include "codegen/passes/group_variables.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace spoke::codegen {
namespace {

using llvm::AllocaInst;
using llvm::CallInst;
using llvm::Instruction;

/// The blocks between the markers of item scopes.
class item_scopes {
public:
  explicit item_scopes(llvm::Module& module) {
    std::vector<llvm::BasicBlock*> starts;
    const auto cut_at = [](CallInst* marker) {
      llvm::BasicBlock* rest = marker->getParent()->splitBasicBlock(marker);
      marker->eraseFromParent();
      return rest;
    };
    // The walk stops at blocks that it takes to have been visited.
    llvm::df_iterator_default_set<llvm::BasicBlock*> visited;
    for (CallInst* marker : calls_to(module, "__spoke_item_scope_end")) visited.insert(cut_at(marker));
    for (CallInst* marker : calls_to(module, "__spoke_item_scope_begin")) starts.push_back(cut_at(marker));
    for (llvm::BasicBlock* start : starts) blocks_.insert_range(llvm::depth_first_ext(start, visited));
  }

  bool contain(const llvm::User* user) const {
    return blocks_.contains(llvm::cast<Instruction>(user)->getParent());
  }

private:
  llvm::SmallPtrSet<const llvm::BasicBlock*, 32> blocks_;
};

/// Whether the address stays in sight and is written only at group scope, so that all copies stay the same.
bool can_be_replicated(const llvm::Value& address, const CallInst* pin, const item_scopes& items) {
  return llvm::all_of(address.uses(), [&](const llvm::Use& use) {
    const auto* user = llvm::cast<Instruction>(use.getUser());
    if (user == pin || user->isLifetimeStartOrEnd() || llvm::isa<llvm::LoadInst>(user)) return true;
    if (llvm::isa<llvm::GetElementPtrInst>(user)) return can_be_replicated(*user, pin, items);
    if (llvm::isa<llvm::StoreInst>(user)) return use.getOperandNo() == 1 && !items.contain(user);
    return llvm::isa<llvm::MemIntrinsic>(user) && (use.getOperandNo() != 0 || !items.contain(user));
  });
}

/// The private variables that `address` may point into, or none if it may point elsewhere.
llvm::SmallVector<const llvm::Value*> private_objects(const llvm::Value* address) {
  llvm::SmallVector<const llvm::Value*> objects;
  llvm::getUnderlyingObjects(address, objects, nullptr, 0);
  if (!llvm::all_of(objects, llvm::IsaPred<AllocaInst>)) objects.clear();
  return objects;
}

/// The variables of group scope that must be shared. At first nearly all seem to, since lambdas hold their
/// addresses. So each is pinned in memory by a call while the lambdas around it are broken into values.
std::vector<AllocaInst*> find_shared_variables(kernel_module& kernel, const item_scopes& items) {
  llvm::IRBuilder<> builder(kernel.context);
  llvm::FunctionCallee pin =
      kernel.module->getOrInsertFunction("spoke.pin", builder.getVoidTy(), builder.getPtrTy());
  llvm::MapVector<AllocaInst*, CallInst*> pins;
  for (Instruction& instruction : kernel.entry->getEntryBlock()) {
    auto* variable = llvm::dyn_cast<AllocaInst>(&instruction);
    if (!variable || llvm::all_of(variable->users(), [&](llvm::User* user) { return items.contain(user); }))
      continue;
    builder.SetInsertPoint(kernel.entry->getEntryBlock().getTerminator());
    pins[variable] = builder.CreateCall(pin, variable);
  }

  for (std::size_t before = pins.size() + 1; pins.size() < before;) {
    before = pins.size();
    kernel.run_llvm_passes("function(sroa<preserve-cfg>)");
    llvm::SmallPtrSet<const llvm::Value*, 4> kept_private;
    for (CallInst* marker : calls_to(*kernel.module, "__spoke_keep_private"))
      kept_private.insert_range(private_objects(marker->getArgOperand(0)));
    pins.remove_if([&](const auto& entry) {
      const auto& [variable, call] = entry;
      if (!kept_private.contains(variable) && !can_be_replicated(*variable, call, items)) return false;
      call->eraseFromParent();
      return true;
    });
  }
  for (const llvm::StringRef symbol : {"spoke.pin", "__spoke_keep_private"})
    for (CallInst* call : calls_to(*kernel.module, symbol)) call->eraseFromParent();
  return {pins.keys().begin(), pins.keys().end()};
}

void move_to_local_memory(AllocaInst& variable) {
  llvm::Module& module = *variable.getModule();
  for (llvm::User* user : llvm::make_early_inc_range(variable.users()))
    if (auto* marker = llvm::dyn_cast<llvm::LifetimeIntrinsic>(user)) marker->eraseFromParent();
  const llvm::TypeSize bytes = *variable.getAllocationSize(module.getDataLayout());
  variable.replaceAllUsesWith(create_local_variable(module, bytes, variable.getAlign()));
  variable.eraseFromParent();
}

/// Whether it would be noticed if every work-item ran the instruction.
bool has_shared_effect(const Instruction& instruction) {
  if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction))
    return private_objects(store->getPointerOperand()).empty();
  if (const auto* write = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction))
    return private_objects(write->getDest()).empty();
  if (kept_callee(instruction)) return true;
  // The other calls that take no pointer are maths, positions, barriers and fences.
  if (const auto* call = llvm::dyn_cast<CallInst>(&instruction))
    return !llvm::isa<llvm::IntrinsicInst>(call) && !call->doesNotReturn() &&
           call->getCalledOperand()->getName() != "__spoke_subscript" &&
           llvm::any_of(call->args(),
                        [](const llvm::Value* argument) { return argument->getType()->isPointerTy(); });
  return instruction.mayWriteToMemory();
}

void insert_barrier(llvm::IRBuilder<>& builder) {
  llvm::Module& module = *builder.GetInsertBlock()->getModule();
  builder.CreateCall(module.getOrInsertFunction(symbol_of(builtin::group_barrier), builder.getVoidTy(),
                                                builder.getInt32Ty()),
                     builder.getInt32(static_cast<int>(scope::work_group)));
}

/// The first barrier lets the others finish reading what `effect` overwrites, and the second shows it to
/// them.
void run_in_leader(Instruction& effect, llvm::Value* is_leader) {
  llvm::IRBuilder<> builder(&effect);
  insert_barrier(builder);
  Instruction* rest = effect.getNextNode();
  Instruction* guarded = llvm::SplitBlockAndInsertIfThen(is_leader, effect.getIterator(), false);
  effect.moveBefore(guarded->getIterator());
  builder.SetInsertPoint(rest);
  insert_barrier(builder);
  if (effect.use_empty()) return;

  const llvm::DataLayout& layout = effect.getDataLayout();
  llvm::Type* type = effect.getType();
  auto* result = create_local_variable(*effect.getModule(), layout.getTypeAllocSize(type),
                                       layout.getPrefTypeAlign(type));
  effect.replaceAllUsesWith(builder.CreateLoad(type, result));
  llvm::IRBuilder<>(guarded).CreateStore(&effect, result);
}

}  // namespace

void lower_hierarchical(kernel_module& kernel) {
  const std::vector<CallInst*> starts = calls_to(*kernel.module, "__spoke_group_scope");
  if (starts.empty()) return;

  const item_scopes items(*kernel.module);
  for (AllocaInst* variable : find_shared_variables(kernel, items)) move_to_local_memory(*variable);

  std::vector<Instruction*> effects;
  for (Instruction& instruction : llvm::instructions(*kernel.entry))
    if (!items.contain(&instruction) && has_shared_effect(instruction)) effects.push_back(&instruction);

  llvm::IRBuilder<> builder(kernel.context);
  builder.SetInsertPointPastAllocas(kernel.entry);
  const llvm::FunctionCallee local_id = kernel.module->getOrInsertFunction(
      symbol_of(builtin::local_id), builder.getInt64Ty(), builder.getInt32Ty());
  llvm::Value* is_leader = builder.getTrue();
  for (unsigned axis = 0; axis < 3; ++axis)
    is_leader = builder.CreateAnd(is_leader,
                                  builder.CreateIsNull(builder.CreateCall(local_id, builder.getInt32(axis))));

  for (Instruction* effect : effects) run_in_leader(*effect, is_leader);
  for (CallInst* start : starts) start->eraseFromParent();
}

}  // namespace spoke::codegen
