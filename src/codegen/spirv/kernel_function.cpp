#include <spoke/builtins.hpp>

#include "codegen/core/builtins.hpp"
#include "codegen/gpu/entry.hpp"
#include "codegen/passes/launch_geometry.hpp"
#include "codegen/passes/launch_values.hpp"
#include "codegen/spirv/instructions.hpp"
#include "codegen/spirv/steps.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>

namespace spoke::codegen::spirv {
namespace {

using format::spirv_parameters;
using llvm::CallInst;
using llvm::Value;

constexpr std::uint64_t word_bytes = sizeof(std::uint64_t);

/// Collectives are lowered by now, so the width is in the facts if they need one.
bool uses_sub_groups(const kernel_module& kernel) {
  return known_sub_group_width(kernel.job) > 1 &&
         (kernel.facts.sub_group_width > 1 ||
          calls_any(*kernel.module, {builtin::sub_group_id, builtin::sub_group_lane}));
}

void choose_layout(kernel_module& kernel) {
  format::spirv_facts& layout = kernel.facts.spirv;
  layout.axes = axes_in_use(kernel);
  const auto group = known_local_size(kernel.job);
  const bool rows_hold_whole_sub_groups =
      group[0] != 0 && (group[0] % known_sub_group_width(kernel.job) == 0 || group[1] * group[2] == 1);
  layout.flat_groups = uses_sub_groups(kernel) && !rows_hold_whole_sub_groups;
  layout.closure_follows =
      sizeof(spirv_parameters) + kernel.job.kernel.closure_size <= kernel.job.target.spirv.parameter_bytes;
  layout.has_local_memory = calls_any(*kernel.module, {builtin::dynamic_local, builtin::scratch}) ||
                            llvm::any_of(kernel.module->globals(), is_local_variable);
}

std::uint64_t parameter_words(const kernel_module& kernel) {
  const std::uint64_t closure = kernel.facts.spirv.closure_follows ? kernel.job.kernel.closure_size : 0;
  return llvm::divideCeil(sizeof(spirv_parameters) + closure, word_bytes);
}

void require(llvm::Function& function, llvm::StringRef attribute, llvm::ArrayRef<std::uint32_t> values) {
  builder_type builder(function.getContext());
  llvm::SmallVector<llvm::Metadata*> operands;
  for (const std::uint32_t value : values) {
    operands.push_back(llvm::ConstantAsMetadata::get(builder.getInt32(value)));
  }
  function.setMetadata(attribute, llvm::MDNode::get(function.getContext(), operands));
}

llvm::Function* declare_kernel(kernel_module& kernel) {
  builder_type builder(kernel.context);
  llvm::SmallVector<llvm::Type*> parameters{builder.getPtrTy()};
  if (kernel.facts.spirv.has_local_memory) parameters.push_back(builder.getPtrTy(local_space));
  // Drivers make file names of it, so it is short.
  kernel.facts.entry = "spoke_kernel";
  auto* function =
      llvm::Function::Create(llvm::FunctionType::get(builder.getVoidTy(), parameters, false),
                             llvm::GlobalValue::ExternalLinkage, kernel.facts.entry, *kernel.module);
  function->setCallingConv(llvm::CallingConv::SPIR_KERNEL);
  function->setConvergent();
  function->setDoesNotThrow();

  llvm::Type* words = llvm::ArrayType::get(builder.getInt64Ty(), parameter_words(kernel));
  llvm::AttrBuilder by_value(kernel.context);
  by_value.addByValAttr(llvm::StructType::create({words}, "parameters")).addAlignmentAttr(word_bytes);
  function->addParamAttrs(0, by_value);

  if (auto group = known_local_size(kernel.job); group[0] != 0) {
    if (kernel.facts.spirv.flat_groups) group = {group[0] * group[1] * group[2], 1, 1};
    require(*function, "reqd_work_group_size", group);
  }
  if (uses_sub_groups(kernel))
    require(*function, "intel_reqd_sub_group_size", known_sub_group_width(kernel.job));
  return function;
}

Value* find_closure(const kernel_module& kernel, builder_type& builder) {
  const format::kernel_description& description = kernel.job.kernel;
  Value* closure =
      kernel.facts.spirv.closure_follows
          ? builder.CreateInBoundsPtrAdd(kernel.entry->getArg(0), builder.getInt64(sizeof(spirv_parameters)))
          : load_parameter(builder, builder.getPtrTy(), offsetof(spirv_parameters, closure));
  if (description.closure_alignment <= word_bytes) return closure;
  // Drivers align a parameter only as its type asks. The copy is usually optimised away, but
  // being written, it is not invariant.
  for (llvm::Instruction& instruction : llvm::instructions(*kernel.entry)) {
    instruction.setMetadata(llvm::LLVMContext::MD_invariant_load, nullptr);
  }
  llvm::AllocaInst* copy =
      builder.CreateAlloca(llvm::ArrayType::get(builder.getInt8Ty(), description.closure_size));
  copy->setAlignment(llvm::Align(description.closure_alignment));
  builder.CreateMemCpy(copy, copy->getAlign(), closure, llvm::Align(word_bytes), description.closure_size);
  return copy;
}

/// Builds each position where it is used: drivers for CPUs would keep one from the start of the kernel in
/// memory across every barrier.
class positions {
public:
  positions(const kernel_module& kernel, builder_type& builder)
      : kernel_(kernel), builder_(builder), launch_(kernel.job, builder, kernel.entry->getArg(0)) {}

  Value* global_size(unsigned axis) { return launch_.global_size(axis); }
  Value* group_count(unsigned axis) { return launch_.group_count(axis); }
  Value* local_size(unsigned axis) { return launch_.local_size(axis); }
  Value* group_id(unsigned axis) { return read("BuiltInWorkgroupId", axis); }
  Value* local_id(unsigned axis) {
    if (!kernel_.facts.spirv.flat_groups) return read("BuiltInLocalInvocationId", axis);
    const auto narrow = [&](Value* value) { return builder_.CreateTrunc(value, builder_.getInt32Ty()); };
    Value* rest = narrow(read("BuiltInLocalInvocationId", 0));
    for (unsigned faster = 0; faster < axis; ++faster)
      rest = builder_.CreateUDiv(rest, narrow(local_size(faster)));
    return builder_.CreateZExt(builder_.CreateURem(rest, narrow(local_size(axis))), builder_.getInt64Ty());
  }
  Value* global_id(unsigned axis) {
    if (!kernel_.facts.spirv.flat_groups) return read("BuiltInGlobalInvocationId", axis);
    return builder_.CreateNUWAdd(builder_.CreateNUWMul(group_id(axis), local_size(axis)), local_id(axis));
  }

  /// Whether the work-item lies in a range that the launch rounded up.
  Value* in_range() {
    const unsigned rounded = kernel_.job.kernel.kind == kernel_kind::range ? kernel_.facts.spirv.axes : 0;
    return is_in_range(builder_, rounded, std::bind_front(&positions::global_id, this),
                       std::bind_front(&positions::global_size, this));
  }

  Value* rank() {
    return rank_in_group(builder_, std::bind_front(&positions::local_id, this),
                         std::bind_front(&positions::local_size, this));
  }

private:
  Value* read(llvm::StringRef variable, unsigned axis) {
    return pure_instruction(builder_, variable, builder_.getInt64Ty(), builder_.getInt32(axis));
  }
  const kernel_module& kernel_;
  builder_type& builder_;
  const launch_values launch_;
};

void lower_positions(kernel_module& kernel) {
  const auto lower = [&](builtin which, Value* (positions::*build)(unsigned)) {
    replace_by_axis(*kernel.module, which, [&](builder_type& builder, unsigned axis) {
      return (positions(kernel, builder).*build)(axis);
    });
  };
  lower(builtin::global_id, &positions::global_id);
  lower(builtin::global_size, &positions::global_size);
  lower(builtin::local_id, &positions::local_id);
  lower(builtin::local_size, &positions::local_size);
  lower(builtin::group_id, &positions::group_id);
  lower(builtin::group_count, &positions::group_count);

  // With a width of 1 the lane is already a constant.
  replace_calls(*kernel.module, builtin::sub_group_lane, [](builder_type& builder, CallInst&) {
    return pure_instruction(builder, "BuiltInSubgroupLocalInvocationId", builder.getInt32Ty(), {});
  });
  replace_calls(*kernel.module, builtin::sub_group_id, [&](builder_type& builder, CallInst&) -> Value* {
    if (known_sub_group_width(kernel.job) > 1) {
      return pure_instruction(builder, "BuiltInSubgroupId", builder.getInt32Ty(), {});
    }
    return positions(kernel, builder).rank();
  });
}

/// Drivers for CPUs cannot tell where a generic pointer points, but every variable is known here.
Value* find_address_space(const kernel_module& kernel, builder_type& builder, Value* pointer, Value* local) {
  const auto number = [&](address_space space) { return builder.getInt32(static_cast<int>(space)); };
  const Value* object = llvm::getUnderlyingObject(pointer, 0);
  if (llvm::isa<llvm::AllocaInst>(object)) return number(address_space::work_item);
  if (local && object == kernel.entry->getArg(1)) return number(address_space::local);

  Value* space = number(address_space::global);
  const auto test = [&](Value* start, Value* bytes, address_space if_inside) {
    Value* offset = builder.CreatePtrDiff(builder.getInt8Ty(), pointer, start);
    space = builder.CreateSelect(builder.CreateICmpULT(offset, bytes), number(if_inside), space);
  };
  test(kernel.entry->getArg(0), builder.getInt64(parameter_words(kernel) * word_bytes),
       address_space::work_item);
  for (llvm::Instruction& instruction : kernel.entry->front()) {
    if (auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) {
      const std::uint64_t bytes = *variable->getAllocationSize(kernel.module->getDataLayout());
      test(variable, builder.getInt64(bytes), address_space::work_item);
    }
  }
  if (local) {
    Value* dynamic = launch_values(kernel.job, builder, kernel.entry->getArg(0)).dynamic_local_bytes();
    test(local, builder.CreateAdd(dynamic, builder.getInt64(kernel.facts.static_local_bytes)),
         address_space::local);
  }
  return space;
}

void lower_memory(kernel_module& kernel, builder_type& start) {
  Value* local = kernel.facts.spirv.has_local_memory
                     ? start.CreateAddrSpaceCast(kernel.entry->getArg(1), start.getPtrTy())
                     : nullptr;
  codegen::lower_memory(kernel, start, local);
  replace_calls(*kernel.module, builtin::address_space, [&](builder_type& builder, CallInst& call) {
    return find_address_space(kernel, builder, call.getArgOperand(0), local);
  });
}

}  // namespace

void make_kernel_function(kernel_module& kernel) {
  choose_layout(kernel);
  builder_type builder(kernel.context);
  kernel.replace_entry(*declare_kernel(kernel), [&] {
    llvm::BranchInst* guard = guard_entry(*kernel.entry);
    builder.SetInsertPoint(guard);
    guard->setCondition(positions(kernel, builder).in_range());
    return find_closure(kernel, builder);
  });

  lower_positions(kernel);
  lower_memory(kernel, builder);
  kernel.facts.sub_group_width = known_sub_group_width(kernel.job);
}

}  // namespace spoke::codegen::spirv
