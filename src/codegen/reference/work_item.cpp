#include "codegen/reference/work_item.hpp"

#include "codegen/core/builtins.hpp"
#include "codegen/core/functions.hpp"
#include "codegen/host/machine.hpp"
#include "codegen/host/scalar_builtins.hpp"
#include "codegen/host/shared_object.hpp"
#include "codegen/passes/launch_values.hpp"
#include "codegen/passes/local_variables.hpp"
#include "format/reference_abi.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/Target/TargetMachine.h>

namespace spoke::codegen::reference {
namespace {

using format::cpu_arena;
using format::launch_parameters;
using format::meeting_kind;
using format::work_item;
using llvm::CallInst;
using llvm::Value;
using builder_type = llvm::IRBuilder<>;

std::optional<meeting_kind> meeting_of(const Value& value) {
  const auto which = builtin_of(value);
  if (which == builtin::group_barrier) return meeting_kind::group_barrier;
  if (which == builtin::sub_group_barrier || which == builtin::segment_barrier)
    return meeting_kind::sub_group_barrier;
  if (which == builtin::shuffle32 || which == builtin::shuffle64 || which == builtin::segment_shuffle)
    return meeting_kind::shuffle;
  if (which == builtin::ballot64) return meeting_kind::ballot;
  return std::nullopt;
}

Value* load_pointer(builder_type& builder, Value* base, std::size_t offset) {
  return load_member(builder, builder.getPtrTy(), base, offset);
}

Value* parameters_of(builder_type& builder, Value* item) {
  return load_pointer(builder, item, offsetof(work_item, parameters));
}

Value* arena_part(builder_type& builder, Value* item, std::size_t offset) {
  return load_pointer(builder, load_pointer(builder, item, offsetof(work_item, arena)), offset);
}

void lower_positions(kernel_module& kernel, Value* item) {
  const auto by_axis = [&](builtin which, bool of_launch, std::size_t offset, unsigned bits) {
    replace_calls(*kernel.module, which, [&](builder_type& builder, CallInst& call) {
      llvm::Type* type = builder.getIntNTy(bits);
      Value* base = of_launch ? parameters_of(builder, item) : item;
      Value* shifted = builder.CreateGEP(type, base, call.getArgOperand(0));
      return builder.CreateZExt(load_member(builder, type, shifted, offset), call.getType());
    });
  };
  by_axis(builtin::global_id, false, offsetof(work_item, global_id), 64);
  by_axis(builtin::local_id, false, offsetof(work_item, local_id), 64);
  by_axis(builtin::group_id, false, offsetof(work_item, group_id), 64);
  by_axis(builtin::global_size, true, offsetof(launch_parameters, global_size), 64);
  by_axis(builtin::group_count, true, offsetof(launch_parameters, group_count), 64);
  by_axis(builtin::local_size, true, offsetof(launch_parameters, local_size), 32);

  replace_calls(*kernel.module, builtin::sub_group_id, [&](builder_type& builder, CallInst& call) {
    return load_member(builder, call.getType(), item, offsetof(work_item, sub_group_id));
  });
  replace_calls(*kernel.module, builtin::sub_group_lane, [&](builder_type& builder, CallInst& call) {
    return load_member(builder, call.getType(), item, offsetof(work_item, lane));
  });
  replace_calls(*kernel.module, builtin::sub_group_width, [&](builder_type& builder, CallInst&) {
    return builder.getInt32(kernel.facts.sub_group_width);
  });
}

void lower_memory(kernel_module& kernel, Value* item, std::size_t local_spacing) {
  lower_launch_memory(
      kernel, [&](builder_type& builder) { return parameters_of(builder, item); },
      [&](builder_type& builder) { return arena_part(builder, item, offsetof(cpu_arena, dynamic_local)); });
  replace_calls(*kernel.module, builtin::address_space, [&](builder_type& builder, CallInst& call) {
    auto* type = llvm::FunctionType::get(call.getType(), {builder.getPtrTy(), builder.getPtrTy()}, false);
    return builder.CreateCall(type, load_pointer(builder, item, offsetof(work_item, space_of)),
                              {item, call.getArgOperand(0)});
  });

  builder_type builder(&*kernel.entry->getEntryBlock().getFirstInsertionPt());
  kernel.facts.static_local_bytes = place_local_variables(
      builder, arena_part(builder, item, offsetof(cpu_arena, static_local)), local_spacing);
}

void lower_meetings(kernel_module& kernel, Value* item) {
  for (const auto [site, call] : llvm::enumerate(meeting_sites(kernel))) {
    builder_type builder(call);
    const meeting_kind kind = *meeting_of(*call);
    llvm::Type* i32 = builder.getInt32Ty();
    llvm::Type* i64 = builder.getInt64Ty();
    const builtin which = *builtin_of(*call);
    const bool of_segment = which == builtin::segment_barrier || which == builtin::segment_shuffle;
    Value* value = which == builtin::segment_barrier ? builder.getInt64(static_cast<int>(scope::sub_group))
                                                     : builder.CreateZExt(call->getArgOperand(0), i64);
    Value* from_lane = kind == meeting_kind::shuffle ? call->getArgOperand(1) : builder.getInt32(0);
    Value* members =
        of_segment ? call->getArgOperand(call->arg_size() - 1) : builder.getInt64(format::all_lanes);
    Value* answer =
        builder.CreateCall(llvm::FunctionType::get(i64, {builder.getPtrTy(), i32, i32, i64, i32, i64}, false),
                           load_pointer(builder, item, offsetof(work_item, meet)),
                           {item, builder.getInt32(static_cast<std::uint32_t>(kind)), builder.getInt32(site),
                            value, from_lane, members});
    if (!call->use_empty()) call->replaceAllUsesWith(builder.CreateTrunc(answer, call->getType()));
    call->eraseFromParent();
  }
}

llvm::GlobalVariable* export_description(kernel_module& kernel, std::uint64_t meeting_site_count) {
  builder_type builder(kernel.context);
  std::uint64_t stack_bytes = kernel.facts.recursion_bytes;
  for (const llvm::Function& function : *kernel.module) stack_bytes += host::frame_bound(function);
  llvm::Constant* members = llvm::ConstantStruct::getAnon(
      {llvm::ConstantPointerNull::get(builder.getPtrTy()), kernel.entry,
       builder.getInt64(kernel.job.kernel.closure_size),
       builder.getInt64(kernel.job.kernel.closure_alignment),
       builder.getInt64(kernel.facts.static_local_bytes), builder.getInt64(stack_bytes),
       builder.getInt64(kernel.facts.sub_group_width), builder.getInt64(meeting_site_count)});
  static_assert(sizeof(format::reference_kernel) == 8 * sizeof(std::uint64_t));
  return new llvm::GlobalVariable(*kernel.module, members->getType(), false,
                                  llvm::GlobalValue::ExternalLinkage, members,
                                  format::reference_kernel_symbol);
}

void export_cpu_entry(kernel_module& kernel, llvm::GlobalVariable* description) {
  builder_type builder(kernel.context);
  llvm::Type* pointer = builder.getPtrTy();
  llvm::SmallVector<llvm::Type*> types = {pointer, pointer, builder.getInt64Ty(), builder.getInt64Ty(),
                                          pointer};
  auto* entry = llvm::Function::Create(llvm::FunctionType::get(builder.getVoidTy(), types, false),
                                       llvm::GlobalValue::ExternalLinkage, "spoke_entry", *kernel.module);
  kernel.facts.entry = entry->getName();

  builder.SetInsertPoint(llvm::BasicBlock::Create(kernel.context, "", entry));
  llvm::SmallVector<Value*> arguments = {description};
  llvm::append_range(arguments, llvm::make_pointer_range(entry->args()));
  types.insert(types.begin(), pointer);
  builder.CreateCall(llvm::FunctionType::get(builder.getVoidTy(), types, false),
                     load_pointer(builder, description, offsetof(format::reference_kernel, execute)),
                     arguments);
  builder.CreateRetVoid();
}

}  // namespace

Value* load_member(builder_type& builder, llvm::Type* type, Value* base, std::size_t offset) {
  return builder.CreateLoad(type, builder.CreatePtrAdd(base, builder.getInt64(offset)));
}

void add_work_item_parameter(kernel_module& kernel) {
  llvm::Type* pointer = kernel.entry->getArg(0)->getType();
  auto* run_item = llvm::Function::Create(
      llvm::FunctionType::get(kernel.entry->getReturnType(), {pointer, pointer}, false),
      llvm::GlobalValue::InternalLinkage, "run_item", *kernel.module);
  run_item->addFnAttr(llvm::Attribute::NoUnwind);
  run_item->setSubprogram(kernel.entry->getSubprogram());
  kernel.replace_entry(*run_item, [&] { return run_item->getArg(0); });
}

std::vector<CallInst*> meeting_sites(const kernel_module& kernel) {
  std::vector<CallInst*> sites;
  for (llvm::Instruction& instruction : llvm::instructions(*kernel.entry)) {
    if (meeting_of(instruction)) sites.push_back(llvm::cast<CallInst>(&instruction));
  }
  return sites;
}

void lower_builtins(kernel_module& kernel, std::uint32_t default_sub_group_width, std::size_t local_spacing) {
  kernel.facts.sub_group_width = host::sub_group_width_of(kernel, default_sub_group_width);

  Value* item = kernel.entry->getArg(1);
  lower_positions(kernel, item);
  lower_memory(kernel, item, local_spacing);
  lower_meetings(kernel, item);
  for (llvm::Function* function : defined_functions(*kernel.module)) {
    host::lower_atomics(*function);
    host::lower_maths(*function, host::call_scalar_library);
    // A large frame must not step over its fibre's guard page.
    function->addFnAttr("probe-stack", "inline-asm");
  }
}

format::kernel_binary link_kernel(kernel_module& kernel, std::uint64_t meeting_site_count,
                                  llvm::CodeGenOptLevel level) {
  export_cpu_entry(kernel, export_description(kernel, meeting_site_count));
  const auto machine = host::create_machine(kernel.job.target, level);
  host::retarget(*kernel.module, *machine);
  std::string code;
  kernel.step("emit", [&](kernel_module&) { code = host::emit_shared_object(*kernel.module, *machine); });
  return {std::move(code), kernel.facts};
}

}  // namespace spoke::codegen::reference
