// The check target: a reference kernel that asks the checking device before each access to memory.
#include "codegen/check/compile.hpp"

#include "codegen/check/accesses.hpp"
#include "codegen/check/releases.hpp"
#include "codegen/check/source.hpp"
#include "codegen/core/builtins.hpp"
#include "codegen/passes/declarations.hpp"
#include "codegen/passes/flatten.hpp"
#include "codegen/passes/hidden_parameters.hpp"
#include "codegen/passes/stack_guard.hpp"
#include "codegen/reference/work_item.hpp"
#include "format/check_ordering.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace spoke::codegen {
namespace {

using check::access;
using check::user_location;
using format::check_hooks;
using llvm::Instruction;
using llvm::Value;
using builder_type = llvm::IRBuilder<>;

/// An offset in check_hooks.
std::size_t hook_for(const access& each) {
  if (each.order != nullptr) return offsetof(check_hooks, atomic);
  const auto* bytes = llvm::dyn_cast<llvm::ConstantInt>(each.bytes);
  const unsigned size_class =
      std::min<unsigned>(bytes != nullptr ? bytes->getValue().exactLogBase2() : -1, check_hooks::any_size);
  const bool writes = each.kind == format::access_kind::write;
  return (writes ? offsetof(check_hooks, write) : offsetof(check_hooks, read)) +
         size_class * sizeof(check_hooks::read_hook);
}

class instrumenter {
public:
  explicit instrumenter(kernel_module& kernel) : kernel_(kernel), layout_(kernel.module->getDataLayout()) {
    hooks_ = add_zeroed_global(sizeof(check_hooks), format::check_hooks_symbol);
    hooks_->setLinkage(llvm::GlobalValue::ExternalLinkage);
  }

  void run() {
    // Every function then has the work-item as its last parameter.
    Value* item = last_parameter(*kernel_.entry);
    add_hidden_parameter(
        kernel_, item->getType(), [](const Instruction&) { return true; },
        [&](builder_type&) { return item; }, [](llvm::Function&) {});
    std::vector<access> accesses;
    for (llvm::Function* function : defined_functions(*kernel_.module))
      llvm::append_range(accesses, check::find_accesses(*function));
    drop_subscripts(kernel_);
    if (check::may_release(*kernel_.module, accesses))
      add_zeroed_global(1, format::releases_symbol)->setLinkage(llvm::GlobalValue::ExternalLinkage);
    // Guards split blocks.
    for (const access& each : accesses) {
      auto* load = llvm::dyn_cast<llvm::LoadInst>(each.address->getUser());
      if (load != nullptr && each.order == nullptr)
        doubtful_uses_[load] = check::places_of_doubtful_use(*load);
    }
    for (const access& each : accesses) guard(each);
    report_departures();
    report_fences_and_aborts();
  }

private:
  llvm::GlobalVariable* add_zeroed_global(std::size_t bytes, llvm::StringRef name) {
    auto* type = llvm::ArrayType::get(llvm::Type::getInt8Ty(kernel_.context), bytes);
    auto* global = new llvm::GlobalVariable(*kernel_.module, type, false, llvm::GlobalValue::InternalLinkage,
                                            llvm::Constant::getNullValue(type), name);
    global->setAlignment(llvm::Align(local_memory_alignment));
    return global;
  }

  Value* add_site(const Instruction& instruction) {
    kernel_.facts.check.sites.push_back(user_location(instruction));
    return builder_type(kernel_.context).getInt32(kernel_.facts.check.sites.size() - 1);
  }

  /// Passes the work-item, then `arguments`.
  Value* call_hook(builder_type& builder, std::size_t offset, llvm::Type* result,
                   llvm::ArrayRef<Value*> arguments) {
    llvm::SmallVector<Value*, 8> all = {last_parameter(*builder.GetInsertBlock()->getParent())};
    llvm::append_range(all, arguments);
    llvm::SmallVector<llvm::Type*, 8> types;
    for (const Value* argument : all) types.push_back(argument->getType());
    return builder.CreateCall(llvm::FunctionType::get(result, types, false),
                              reference::load_member(builder, builder.getPtrTy(), hooks_, offset), all);
  }

  void call_hook_unless(builder_type& builder, Value* fine, std::size_t offset,
                        llvm::ArrayRef<Value*> arguments) {
    Instruction* next = &*builder.GetInsertPoint();
    builder.SetInsertPoint(llvm::SplitBlockAndInsertIfElse(fine, next, false));
    call_hook(builder, offset, builder.getVoidTy(), arguments);
    builder.SetInsertPoint(next);
  }

  /// The size of a variable that no other work-item can write, if `object` is one.
  std::optional<std::uint64_t> private_size(const Value& object) const {
    if (&object == kernel_.entry->getArg(0)) return kernel_.job.kernel.closure_size;
    if (const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&object))
      return variable->getAllocationSize(layout_);
    const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(&object);
    if (global == nullptr || is_local_variable(*global)) return std::nullopt;
    return layout_.getTypeAllocSize(global->getValueType());
  }

  bool is_plainly_inside(const access& each) const {
    llvm::APInt offset(64, 0);
    const auto size =
        private_size(*each.address->get()->stripAndAccumulateConstantOffsets(layout_, offset, true));
    const auto* bytes = llvm::dyn_cast<llvm::ConstantInt>(each.bytes);
    return size && bytes != nullptr && bytes->getZExtValue() <= *size &&
           offset.ule(*size - bytes->getZExtValue());
  }

  /// The address of what a plain write is about to store, or null.
  Value* value_written(builder_type& builder, const access& each) {
    Value* unknown = llvm::ConstantPointerNull::get(builder.getPtrTy());
    if (auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(each.address->getUser())) {
      // Its source has been checked, and the length is 0 if that was refused.
      return builder.CreateSelect(builder.CreateIsNull(copy->getLength()), unknown, copy->getRawSource());
    }
    auto* store = llvm::dyn_cast<llvm::StoreInst>(each.address->getUser());
    if (store == nullptr) return unknown;
    llvm::Type* type = store->getValueOperand()->getType();
    Value*& slot = value_slots_[{store->getFunction(), type}];
    if (slot == nullptr) slot = builder_type(&store->getFunction()->front().front()).CreateAlloca(type);
    builder.CreateStore(store->getValueOperand(), slot);
    return slot;
  }

  /// Returns whether the access may go ahead.
  Value* check_address(builder_type& builder, const access& each, Value* site, Value* kind) {
    Value* address = each.address->get();
    Value* bytes = builder.CreateZExt(each.bytes, builder.getInt64Ty());
    llvm::SmallVector<const Value*> objects;
    llvm::getUnderlyingObjects(address, objects, nullptr, 0);
    if (const auto size = objects.size() == 1 ? private_size(*objects.front()) : std::nullopt) {
      Value* offset =
          builder.CreatePtrDiff(builder.getInt8Ty(), address, const_cast<Value*>(objects.front()));
      Value* limit = builder.getInt64(*size);
      Value* inside = builder.CreateAnd(builder.CreateICmpULE(bytes, limit),
                                        builder.CreateICmpULE(offset, builder.CreateSub(limit, bytes)));
      call_hook_unless(builder, inside, offsetof(check_hooks, outside_variable),
                       {site, kind, offset, bytes, limit});
      return inside;
    }
    llvm::SmallVector<Value*> arguments = {
        site, address, llvm::getUnderlyingObject(address, 0),
        each.kind == format::access_kind::write ? value_written(builder, each) : kind, bytes};
    if (each.order != nullptr) arguments.append({each.order, each.scope});
    return call_hook(builder, hook_for(each), builder.getInt1Ty(), arguments);
  }

  /// The address is checked only if the subscripts were right, so that one mistake is one finding.
  Value* check_element(builder_type& builder, const access& each, llvm::ArrayRef<check::subscript> subscripts,
                       Value* site, Value* kind) {
    if (subscripts.empty()) return check_address(builder, each, site, kind);
    const auto [dimension, index, extent] = subscripts.front();
    Instruction* next = &*builder.GetInsertPoint();
    Instruction* right = nullptr;
    Instruction* wrong = nullptr;
    llvm::SplitBlockAndInsertIfThenElse(builder.CreateICmpULT(index, extent), next, &right, &wrong);

    builder.SetInsertPoint(wrong);
    call_hook(builder, offsetof(check_hooks, bad_subscript), builder.getVoidTy(),
              {site, each.address->get(), llvm::getUnderlyingObject(each.address->get(), 0), kind, dimension,
               index, extent});
    builder.SetInsertPoint(right);
    Value* allowed = check_element(builder, each, subscripts.drop_front(), site, kind);
    builder.SetInsertPoint(next);
    llvm::PHINode* result = builder.CreatePHI(builder.getInt1Ty(), 2);
    result->addIncoming(allowed, right->getParent());
    result->addIncoming(builder.getFalse(), wrong->getParent());
    return result;
  }

  /// A refused copy moves nothing. Any other refused access goes to a variable of its own.
  void guard(const access& each) {
    if (is_plainly_inside(each)) return;
    auto* instruction = llvm::cast<Instruction>(each.address->getUser());
    builder_type builder(instruction);
    Value* site = add_site(*instruction);
    report_uses(*instruction, site);
    Value* allowed =
        check_element(builder, each, each.subscripts, site, builder.getInt32(static_cast<int>(each.kind)));

    if (auto* block = llvm::dyn_cast<llvm::MemIntrinsic>(instruction)) {
      Value* length = block->getLength();
      block->setLength(builder.CreateSelect(allowed, length, llvm::ConstantInt::get(length->getType(), 0)));
    } else {
      Value* spare = add_zeroed_global(llvm::cast<llvm::ConstantInt>(each.bytes)->getZExtValue(), "spare");
      each.address->set(builder.CreateSelect(allowed, each.address->get(), spare));
    }
  }

  void report_uses(const Instruction& read, Value* site) {
    const std::vector<Instruction*> places = doubtful_uses_.lookup(&read);
    if (!places.empty()) kernel_.facts.check.doubtful_reads.push_back(kernel_.facts.check.sites.size() - 1);
    for (Instruction* place : places) {
      builder_type builder(place);
      call_hook(builder, offsetof(check_hooks, use), builder.getVoidTy(), site);
    }
  }

  /// Lets a report about a barrier name the early return that kept a work-item from it.
  void report_departures() {
    llvm::SetVector<llvm::BasicBlock*> before_meetings;
    for (llvm::CallInst* meeting : reference::meeting_sites(kernel_))
      before_meetings.insert(meeting->getParent());
    for (std::size_t next = 0; next < before_meetings.size(); ++next) {
      before_meetings.insert_range(llvm::predecessors(before_meetings[next]));
    }
    for (llvm::BasicBlock* block : before_meetings) {
      const auto is_beyond = [&](llvm::BasicBlock* next) { return !before_meetings.contains(next); };
      if (llvm::none_of(llvm::successors(block), is_beyond)) continue;
      builder_type builder(block->getTerminator());
      call_hook(builder, offsetof(check_hooks, departure), builder.getVoidTy(),
                add_site(*block->getTerminator()));
    }
  }

  void report_fences_and_aborts() {
    for (const llvm::StringRef symbol : {"abort", "__assert_fail"}) {
      for (llvm::CallInst* call : calls_to(*kernel_.module, symbol)) {
        builder_type builder(call);
        call_hook(builder, offsetof(check_hooks, aborting), builder.getVoidTy(), {});
      }
    }
    const std::vector<Instruction*> all = all_instructions(*kernel_.module);
    for (Instruction& instruction : llvm::make_pointee_range(all)) {
      std::pair<Value*, Value*> meaning;
      if (const auto* fence = llvm::dyn_cast<llvm::FenceInst>(&instruction)) {
        meaning = check::order_and_scope(kernel_.context, fence->getOrdering());
      } else if (builtin_of(instruction) == builtin::fence) {
        meaning = {instruction.getOperand(0), instruction.getOperand(1)};
      } else {
        continue;
      }
      builder_type builder(&instruction);
      call_hook(builder, offsetof(check_hooks, fence), builder.getVoidTy(), {meaning.first, meaning.second});
    }
  }

  kernel_module& kernel_;
  const llvm::DataLayout& layout_;
  llvm::GlobalVariable* hooks_;
  llvm::DenseMap<std::pair<llvm::Function*, llvm::Type*>, Value*> value_slots_;
  llvm::DenseMap<const Instruction*, std::vector<Instruction*>> doubtful_uses_;
};

/// An address that is out of bounds must still be computed, where LLVM's flags would make it poison.
void drop_promises(llvm::Function& function) {
  for (Instruction& instruction : llvm::instructions(function)) {
    instruction.dropPoisonGeneratingAnnotations();
    instruction.dropUBImplyingAttrsAndMetadata();
  }
}

/// A refused read gives 0. Dividing by that must not end the run, as it would not on a GPU.
void make_divisions_safe(llvm::Function& function) {
  for (Instruction& instruction : llvm::instructions(function)) {
    if (!instruction.isIntDivRem() || llvm::isa<llvm::Constant>(instruction.getOperand(1))) continue;
    builder_type builder(&instruction);
    Value* divisor = instruction.getOperand(1);
    Value* one = llvm::ConstantInt::get(divisor->getType(), 1);
    instruction.setOperand(1, builder.CreateSelect(builder.CreateIsNull(divisor), one, divisor));
  }
}

}  // namespace

format::kernel_binary compile_for_check(kernel_module& kernel) {
  kernel.step("source-reads", check::mark_source_reads);
  kernel.step("stray-accesses", check::keep_stray_accesses);
  flatten(kernel);
  kernel.step("declarations", describe_declarations);
  kernel.step("stray-accesses", check::keep_stray_accesses);
  // Each round frees variables that held the address of others. None moves or merges an access.
  kernel.step("promote", "function(sroa,sroa,instsimplify)");

  kernel.step("stack-guard", [](kernel_module& kernel) { guard_stack(kernel, host_stack_factor); });
  kernel.step("add-work-item", reference::add_work_item_parameter);
  for (const llvm::GlobalVariable& variable : kernel.module->globals()) {
    if (!is_local_variable(variable)) continue;
    kernel.facts.check.local_variables.push_back(
        {llvm::demangle(variable.getName()),
         kernel.module->getDataLayout().getTypeAllocSize(variable.getValueType())});
  }
  kernel.step("instrument", [](kernel_module& kernel) { instrumenter(kernel).run(); });

  // Instrumenting moves blocks, which decide the meetings' numbers, so their sites come last.
  const std::vector<llvm::CallInst*> meetings = reference::meeting_sites(kernel);
  for (const llvm::CallInst* meeting : meetings) kernel.facts.check.sites.push_back(user_location(*meeting));
  if (kernel.facts.check.sites.size() >> format::site_bits != 0)
    kernel.refuse(
        "it accesses memory in more places than the checking device can number; split it into smaller "
        "kernels");
  llvm::StripDebugInfo(*kernel.module);
  llvm::for_each(*kernel.module, drop_promises);
  llvm::for_each(*kernel.module, make_divisions_safe);

  kernel.step("lower-builtins", [](kernel_module& kernel) {
    reference::lower_builtins(kernel, format::checked_sub_group_width, format::checked_local_spacing);
  });
  kernel.report("instrumented for the checking device");
  return reference::link_kernel(kernel, meetings.size(), llvm::CodeGenOptLevel::Less);
}

}  // namespace spoke::codegen
