#include "codegen/cpu/scalar/item_space.hpp"

#include "codegen/core/builtins.hpp"
#include "codegen/cpu/scalar/region.hpp"
#include "codegen/host/machine.hpp"
#include "codegen/passes/launch_geometry.hpp"
#include "codegen/passes/local_variables.hpp"
#include "format/host.hpp"
#include "format/launch_abi.hpp"

#include <spoke/builtins.hpp>

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/InstIterator.h>

namespace spoke::codegen::cpu {

using namespace llvm;
using format::launch_parameters;

namespace {

/// A bound on the size of a work-group, well above the device's limit.
constexpr std::uint64_t max_work_items = 1 << 20;

/// A work-item that is alone in its group waits for nobody, and hears only from itself.
void remove_collectives(Module& module) {
  const auto constant_zero = [](IRBuilder<>& builder, CallInst&) { return builder.getInt32(0); };
  const auto own_value = [](IRBuilder<>&, CallInst& call) { return call.getArgOperand(0); };
  replace_calls(module, builtin::sub_group_id, constant_zero);
  replace_calls(module, builtin::sub_group_lane, constant_zero);
  replace_calls(module, builtin::shuffle32, own_value);
  replace_calls(module, builtin::shuffle64, own_value);
  replace_calls(module, builtin::ballot64, [](IRBuilder<>& builder, CallInst& call) {
    return builder.CreateZExt(call.getArgOperand(0), call.getType());
  });
  for (const builtin barrier : {builtin::group_barrier, builtin::sub_group_barrier}) {
    for (CallInst* call : calls_to(module, barrier)) call->eraseFromParent();
  }
}

/// One thread runs a whole work-group, so only a wider scope needs a fence.
void order_memory_at_barriers(Module& module) {
  for (const builtin barrier : {builtin::group_barrier, builtin::sub_group_barrier}) {
    for (CallInst* call : calls_to(module, barrier)) {
      if (constant_argument<scope>(*call, 0).value_or(scope::system) <= scope::work_group) continue;
      IRBuilder<>(call).CreateFence(AtomicOrdering::AcquireRelease);
    }
  }
}

Function* with_region_parameters(kernel_module& kernel, const item_space& space) {
  IRBuilder<> types(kernel.context);
  SmallVector<Type*> parameters(index_of(parameter::x), types.getPtrTy());
  parameters.resize(parameter_count, types.getInt64Ty());
  Function* body = Function::Create(FunctionType::get(types.getVoidTy(), parameters, false),
                                    GlobalValue::ExternalLinkage, "region", *kernel.module);
  body->addFnAttrs(AttrBuilder(kernel.context, kernel.entry->getAttributes().getFnAttrs()));
  body->removeFnAttr(Attribute::Memory);
  body->setDoesNotThrow();

  const auto read_only = [&](parameter which, std::uint64_t bytes) {
    body->addParamAttr(index_of(which), Attribute::ReadOnly);
    if (bytes != 0) body->addDereferenceableParamAttr(index_of(which), bytes);
  };
  read_only(parameter::closure, kernel.job.kernel.closure_size);
  read_only(parameter::launch, sizeof(launch_parameters));
  body->addParamAttr(index_of(parameter::launch),
                     Attribute::getWithAlignment(kernel.context, Align(alignof(launch_parameters))));
  // Not so local memory, which other work-items change at barriers.
  for (const parameter own : {parameter::closure, parameter::launch, parameter::context, parameter::state_in,
                              parameter::state_out}) {
    body->addParamAttr(index_of(own), Attribute::NoAlias);
  }

  const auto below = [&](unsigned index, std::uint64_t limit) {
    body->addParamAttr(index, Attribute::NoUndef);
    body->addParamAttr(index, Attribute::get(kernel.context, Attribute::Range,
                                             ConstantRange(APInt(64, 0), APInt(64, limit))));
  };
  const std::uint64_t most_groups = 1ULL << (kernel.job.variant.small_range ? 31 : 63);
  for (unsigned axis = 0; axis < 3; ++axis) {
    below(index_of(parameter::x, axis), space.limit(axis));
    below(index_of(parameter::group_x, axis), most_groups);
  }
  below(index_of(parameter::slot), max_work_items);
  below(index_of(parameter::sub_group), max_work_items / space.sub_group_width);
  below(index_of(parameter::lane), space.sub_group_width);

  return body;
}

/// The values of the position builtins, by axis.
struct position {
  std::array<Value*, 3> global, local, group;
};

position find_position(IRBuilder<>& builder, Function& body, const item_space& space, bool small_range) {
  Value* launch = argument(body, parameter::launch);
  position found{};
  Value* rest = argument(body, parameter::x);
  for (unsigned axis = 0; axis < 3; ++axis) {
    Value* id = argument(body, parameter::x, axis);
    Value* size = space.values(builder, launch).local_size(axis);
    if (space.kind == traversal::single || space.kind == traversal::flat) {
      found.global[axis] = id;
      found.local[axis] = builder.CreateURem(id, size);
      found.group[axis] = builder.CreateUDiv(id, size);
      continue;
    }
    if (space.kind == traversal::linear) {
      // Narrow divisions are quicker.
      Value* narrow = builder.CreateTrunc(rest, builder.getInt32Ty(), "", true, true);
      Value* divisor = builder.CreateTrunc(size, builder.getInt32Ty());
      id = axis == 2 ? rest : builder.CreateZExt(builder.CreateURem(narrow, divisor), builder.getInt64Ty());
      rest = builder.CreateZExt(builder.CreateUDiv(narrow, divisor), builder.getInt64Ty());
    }
    found.local[axis] = id;
    found.group[axis] = argument(body, parameter::group_x, axis);
    Value* origin = builder.CreateMul(found.group[axis], size, "", true, small_range);
    found.global[axis] = builder.CreateAdd(origin, id, "", true, small_range);
  }
  return found;
}

}  // namespace

item_space::item_space(kernel_module& kernel, unsigned native_lanes) : job_(kernel.job) {
  const format::kernel_description& description = kernel.job.kernel;
  const format::variant& variant = kernel.job.variant;
  Module& module = *kernel.module;

  has_groups = description.kind == kernel_kind::nd_range;
  sub_group_width = host::sub_group_width_of(kernel, native_lanes);
  small_range_ = variant.small_range;
  global_size_ = variant.global_size;
  for (unsigned axis = 0; axis < 3; ++axis)
    local_size_[axis] = has_groups ? known_local_size(kernel.job)[axis] : 1;
  const std::uint64_t items = local_size_[0] * local_size_[1] * local_size_[2];
  order_memory_at_barriers(module);
  if (items == 1) remove_collectives(module);
  const bool has_barriers = calls_any(module, {builtin::group_barrier});
  const bool has_local_memory = calls_any(module, {builtin::dynamic_local, builtin::scratch}) ||
                                any_of(module.globals(), is_local_variable);
  sees_sub_groups =
      calls_any(module, {builtin::sub_group_id, builtin::sub_group_lane, builtin::sub_group_barrier,
                         builtin::shuffle32, builtin::shuffle64, builtin::ballot64});
  // Across the ends of narrow groups, local ids have no pattern.
  const bool sees_narrow_groups = local_size_[0] > 1 && local_size_[0] % native_lanes != 0 &&
                                  calls_any(module, {builtin::local_id, builtin::group_id});

  if (description.kind == kernel_kind::single_task) {
    kind = traversal::single;
  } else if (has_groups && (has_barriers || has_local_memory || sees_sub_groups || sees_narrow_groups)) {
    const bool rows_fit = items != 0 && (!sees_sub_groups || local_size_[0] % sub_group_width == 0);
    kind = rows_fit ? traversal::rows : traversal::linear;
    lane_axis_is_free = rows_fit && !sees_sub_groups;
  }
}

std::uint64_t item_space::extent(unsigned axis) const {
  switch (kind) {
    case traversal::single: return 1;
    case traversal::flat: return global_size_[axis];
    case traversal::rows: return local_size_[axis];
    case traversal::linear: return axis == 0 ? local_size_[0] * local_size_[1] * local_size_[2] : 1;
  }
  return 0;
}

std::uint64_t item_space::granule(unsigned axis) const {
  return std::max<std::uint64_t>(1, kind == traversal::flat ? local_size_[axis] : extent(axis));
}

std::uint64_t item_space::limit(unsigned axis) const {
  if (extent(axis) != 0) return extent(axis);
  if (kind == traversal::linear) return max_work_items;
  return small_range_ ? (1ULL << 31) - 1 : 1ULL << 63;
}

Value* item_space::items_in_group(IRBuilderBase& builder, Value* launch) const {
  Value* items = values(builder, launch).local_size(0);
  for (unsigned axis = 1; axis < 3; ++axis)
    items = builder.CreateNUWMul(items, values(builder, launch).local_size(axis));
  return items;
}

Value* item_space::context_capacity(IRBuilderBase& builder, Value* launch) const {
  Value* rounded =
      builder.CreateAnd(builder.CreateAdd(items_in_group(builder, launch), builder.getInt64(63)), ~63ULL);
  return builder.CreateAdd(rounded, builder.getInt64(context_padding));
}

void lower_positions(kernel_module& kernel, const item_space& space) {
  Module& module = *kernel.module;
  Function* body = with_region_parameters(kernel, space);
  kernel.replace_entry(*body, [&] { return argument(*body, parameter::closure); });

  // A block of its own keeps the builder clear of the calls that are about to be erased.
  BasicBlock* rest = &body->getEntryBlock();
  IRBuilder<> builder(BasicBlock::Create(kernel.context, "position", body, rest));
  builder.SetInsertPoint(builder.CreateBr(rest));
  for (Instruction& instruction : make_early_inc_range(*rest)) {
    if (isa<AllocaInst>(instruction)) instruction.moveBefore(builder.GetInsertPoint());
  }

  Value* launch = argument(*body, parameter::launch);
  const auto by_axis = [&](builtin which, function_ref<Value*(unsigned)> value) {
    replace_by_axis(module, which, [&](IRBuilder<>&, unsigned axis) { return value(axis); });
  };
  const position at = find_position(builder, *body, space, kernel.job.variant.small_range);
  by_axis(builtin::global_id, [&](unsigned axis) { return at.global[axis]; });
  by_axis(builtin::local_id, [&](unsigned axis) { return at.local[axis]; });
  by_axis(builtin::group_id, [&](unsigned axis) { return at.group[axis]; });
  by_axis(builtin::global_size,
          [&](unsigned axis) { return space.values(builder, launch).global_size(axis); });
  by_axis(builtin::local_size, [&](unsigned axis) { return space.values(builder, launch).local_size(axis); });
  by_axis(builtin::group_count,
          [&](unsigned axis) { return space.values(builder, launch).group_count(axis); });

  const auto replace = [&](builtin which, Value* value) {
    replace_calls(module, which,
                  [&](IRBuilder<>&, CallInst& call) { return builder.CreateTrunc(value, call.getType()); });
  };
  replace(builtin::sub_group_width, builder.getInt64(space.sub_group_width));
  replace(builtin::sub_group_id, argument(*body, parameter::sub_group));
  replace(builtin::sub_group_lane, argument(*body, parameter::lane));
  lower_launch_memory(
      kernel, [&](IRBuilder<>&) { return launch; },
      [&](IRBuilder<>&) { return argument(*body, parameter::dynamic_local); });

  // The closure may have any alignment. An atomic load keeps its own, or it would become a library call.
  for (Instruction& instruction : instructions(*body)) {
    auto* load = dyn_cast<LoadInst>(&instruction);
    if (!load || load->isAtomic()) continue;
    if (getUnderlyingObject(load->getPointerOperand(), 0) == argument(*body, parameter::closure)) {
      load->setAlignment(Align(1));
    }
  }
  kernel.facts.static_local_bytes = place_local_variables(builder, argument(*body, parameter::static_local));
}

void lower_address_spaces(kernel_module& kernel, const item_space& space,
                          std::uint64_t context_bytes_per_slot) {
  replace_calls(*kernel.module, builtin::address_space, [&](IRBuilder<>& builder, CallInst& call) {
    const Function& body = *call.getFunction();
    Value* launch = argument(body, parameter::launch);
    const auto inside = [&](Value* start, Value* bytes) {
      return builder.CreateICmpULT(builder.CreatePtrDiff(builder.getInt8Ty(), call.getArgOperand(0), start),
                                   bytes);
    };
    Value* local = builder.CreateOr(
        inside(argument(body, parameter::static_local), builder.getInt64(kernel.facts.static_local_bytes)),
        inside(argument(body, parameter::dynamic_local),
               space.values(builder, launch).dynamic_local_bytes()));
    // A function that calls no other keeps variables below the stack pointer too.
    constexpr int red_zone_bytes = 128;
    Value* stack = builder.CreatePtrAdd(builder.CreateStackSave(), builder.getInt64(-red_zone_bytes));
    // On Arm there may be variables above the frame's address.
    Value* frame = format::host_is_arm ? builder.CreateIntrinsic(builder.getPtrTy(), Intrinsic::sponentry, {})
                                       : builder.CreateIntrinsic(Intrinsic::frameaddress, builder.getPtrTy(),
                                                                 builder.getInt32(0));
    Value* context_bytes =
        builder.CreateMul(space.context_capacity(builder, launch), builder.getInt64(context_bytes_per_slot));
    Value* own = builder.CreateOr(inside(stack, builder.CreatePtrDiff(builder.getInt8Ty(), frame, stack)),
                                  inside(argument(body, parameter::context), context_bytes));
    const auto code = [&](address_space which) { return builder.getInt32(static_cast<int>(which)); };
    return builder.CreateSelect(
        local, code(address_space::local),
        builder.CreateSelect(own, code(address_space::work_item), code(address_space::global)));
  });
}

}  // namespace spoke::codegen::cpu
