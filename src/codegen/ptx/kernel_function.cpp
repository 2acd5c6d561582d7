#include "codegen/ptx/kernel_function.hpp"

#include <spoke/builtins.hpp>

#include "codegen/core/builtins.hpp"
#include "codegen/core/functions.hpp"
#include "codegen/gpu/entry.hpp"
#include "codegen/passes/closure.hpp"
#include "codegen/passes/launch_geometry.hpp"
#include "codegen/passes/launch_values.hpp"
#include "codegen/ptx/coarsen.hpp"
#include "codegen/ptx/machine.hpp"
#include "codegen/ptx/small_launches.hpp"
#include "codegen/ptx/thread_items.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsNVPTX.h>

namespace spoke::codegen::ptx {
namespace {

using format::ptx_parameters;
using llvm::CallInst;
using llvm::Value;
using builder_type = llvm::IRBuilder<>;
namespace intrinsic = llvm::Intrinsic;

constexpr intrinsic::ID block_index[] = {intrinsic::nvvm_read_ptx_sreg_ctaid_x,
                                         intrinsic::nvvm_read_ptx_sreg_ctaid_y,
                                         intrinsic::nvvm_read_ptx_sreg_ctaid_z};

/// By axis; 0 where the launch decides.
std::array<std::uint32_t, 3> fixed_block(const kernel_module& kernel) {
  if (kernel.job.kernel.kind == kernel_kind::nd_range) return known_local_size(kernel.job);
  if (kernel.job.kernel.kind == kernel_kind::single_task) return {1, 1, 1};
  const std::uint32_t axes = kernel.facts.ptx.block_axes;
  return {0, axes < 2 ? 1U : 0U, axes < 3 ? 1U : 0U};
}

void choose_axes(kernel_module& kernel) {
  format::ptx_facts& layout = kernel.facts.ptx;
  layout.block_axes = axes_in_use(kernel);
  layout.coarse_axis = layout.block_axes > 1 ? 1 : 0;
}

/// A kernel with a workspace is a reduction, and what it stores at a fixed place is a result.
void find_results(kernel_module& kernel) {
  if (calls_to(*kernel.module, builtin::workspace).empty()) return;
  const auto fields = field_loads(kernel);
  for (const llvm::Instruction& instruction : llvm::instructions(*kernel.entry)) {
    const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
    if (!store) continue;
    const auto pointer = std::ranges::find(fields, store->getPointerOperand()->stripInBoundsConstantOffsets(),
                                           &field_load::load);
    if (pointer != fields.end()) kernel.facts.ptx.result_offsets.push_back(pointer->field.offset);
  }
}

void pass_by_value(llvm::Argument& parameter, std::uint64_t bytes, std::uint64_t alignment,
                   unsigned architecture) {
  llvm::LLVMContext& context = parameter.getContext();
  llvm::AttrBuilder attributes(context);
  attributes.addByValAttr(
      llvm::ArrayType::get(llvm::Type::getInt8Ty(context), std::max<std::uint64_t>(bytes, 1)));
  attributes.addAlignmentAttr(alignment).addAttribute(llvm::Attribute::ReadOnly);
  // Lets the kernel take the parameter's address without making a copy in each thread.
  if (architecture >= 70) attributes.addAttribute("nvvm.grid_constant");
  parameter.addAttrs(attributes);
}

/// Moves the body into a function with CUDA's signature.
void replace_entry(kernel_module& kernel) {
  const format::kernel_description& description = kernel.job.kernel;
  llvm::Type* pointer = llvm::PointerType::get(kernel.context, 0);
  auto* type = llvm::FunctionType::get(llvm::Type::getVoidTy(kernel.context), {pointer, pointer}, false);
  auto* function = llvm::Function::Create(type, llvm::GlobalValue::ExternalLinkage, "", *kernel.module);
  function->setCallingConv(llvm::CallingConv::PTX_Kernel);
  function->setConvergent();
  function->setDoesNotThrow();

  const unsigned architecture = architecture_of(kernel.job.target);
  pass_by_value(*function->getArg(0), sizeof(ptx_parameters), alignof(ptx_parameters), architecture);
  if (description.closure_size <= format::ptx_max_closure_bytes) {
    pass_by_value(*function->getArg(1), description.closure_size, description.closure_alignment,
                  architecture);
  } else {
    function->addParamAttrs(
        1, llvm::AttrBuilder(kernel.context, kernel.entry->getAttributes().getParamAttrs(0)));
  }

  if (auto block = fixed_block(kernel); block[0] != 0) {
    if (const std::uint32_t parts = kernel.facts.ptx.group_parts; parts > 1)
      block = {block[0] * block[1] * block[2] / parts, 1, 1};
    require_block(*function, block);
  } else if (description.kind != kernel_kind::nd_range) {
    function->addFnAttr("nvvm.maxntid", std::to_string(format::ptx_block_threads));
  }
  // Without this it gives up speed for the sake of blocks that will never come.
  if (const unsigned blocks = few_blocks_per_multiprocessor(kernel))
    function->addFnAttr("nvvm.minctasm", std::to_string(blocks));

  function->setSubprogram(kernel.entry->getSubprogram());
  kernel.replace_entry(*function, [&] { return function->getArg(1); });
  function->setName(format::ptx_entry_name(description.name));
  kernel.facts.entry = function->getName();
}

/// Computes positions once, at the start of the kernel: in 32 bits if the range is small.
class positions {
  using by_axis = std::array<Value*, 3>;

  static auto each_of(const by_axis& values) {
    return [&values](unsigned axis) { return values[axis]; };
  }

public:
  positions(kernel_module& kernel, builder_type& builder)
      : kernel_(kernel),
        builder_(builder),
        index_type_(builder.getIntNTy(kernel.job.variant.small_range ? 32 : 64)),
        launch_(kernel.job, builder, kernel.entry->getArg(0), index_type_->getBitWidth()),
        block_(fixed_block(kernel)),
        groups_(add_placeholders(builder, item_source::several_groups)),
        columns_(add_placeholders(builder, item_source::row_of_groups)),
        members_(add_placeholders(builder, item_source::one_group)) {
    for (unsigned axis = 0; axis < 3; ++axis) place(axis);
  }

  /// Where the work-group's local memory starts in the block's.
  Value* local_offset() {
    Value* stride = launch_.member(builder_.getInt32Ty(), offsetof(ptx_parameters, local_stride));
    return builder_.CreateNUWMul(builder_.CreateNUWMul(groups_.number, stride),
                                 builder_.getInt32(local_memory_alignment));
  }

  /// Whether the thread has a work-item to run.
  Value* in_range() {
    const format::ptx_facts& layout = kernel_.facts.ptx;
    if (kernel_.job.kernel.kind == kernel_kind::range)
      return is_in_range(builder_, layout.block_axes, each_of(global_id_), each_of(global_size_));
    return builder_.CreateOr(
        builder_.CreateICmpULT(group_id_[layout.coarse_axis], group_count_[layout.coarse_axis]), is_plain());
  }

  void replace_builtins() {
    replace(builtin::global_id, global_id_);
    replace(builtin::global_size, global_size_);
    replace(builtin::local_id, local_id_);
    replace(builtin::local_size, local_size_);
    replace(builtin::group_id, group_id_);
    replace(builtin::group_count, group_count_);

    Value* rank = rank_in_group(builder_, each_of(local_id_), each_of(local_size_));
    replace_calls(*kernel_.module, builtin::sub_group_id, [&](builder_type& builder, CallInst&) {
      return builder.CreateUDiv(rank, builder.getInt32(known_sub_group_width(kernel_.job)));
    });
    replace_calls(*kernel_.module, builtin::sub_group_lane, [&](builder_type& builder, CallInst&) {
      return builder.CreateURem(rank, builder.getInt32(known_sub_group_width(kernel_.job)));
    });
  }

private:
  Value* index(std::uint64_t value) { return llvm::ConstantInt::get(index_type_, value); }
  Value* is_plain() { return builder_.CreateICmpEQ(groups_.count, builder_.getInt32(1)); }
  Value* widen(Value* value) { return builder_.CreateZExt(value, index_type_); }
  Value* read(intrinsic::ID special_register) {
    return widen(builder_.CreateIntrinsic(special_register, {}));
  }
  Value* multiply_add(Value* a, Value* b, Value* c) {
    return builder_.CreateNUWAdd(builder_.CreateNUWMul(a, b), c);
  }

  Value* local_id_in_part(unsigned axis) {
    const std::uint32_t parts = kernel_.facts.ptx.group_parts;
    Value* rank = multiply_add(builder_.CreateURem(read(block_index[0]), index(parts)),
                               index(block_[0] * block_[1] * block_[2] / parts), read(thread_index[0]));
    for (unsigned faster = 0; faster < axis; ++faster)
      rank = builder_.CreateUDiv(rank, index(block_[faster]));
    return builder_.CreateURem(rank, index(block_[axis]));
  }

  void place(unsigned axis) {
    const format::variant& variant = kernel_.job.variant;
    const format::ptx_facts& layout = kernel_.facts.ptx;
    const std::uint64_t known_size = variant.global_size[axis];
    global_size_[axis] = launch_.global_size(axis);
    group_count_[axis] = launch_.group_count(axis);
    local_size_[axis] = block_[axis] ? index(block_[axis]) : read(thread_count[axis]);
    local_id_[axis] = block_[axis] == 1         ? index(0)
                      : layout.group_parts == 1 ? read(thread_index[axis])
                                                : local_id_in_part(axis);

    if (kernel_.job.kernel.kind == kernel_kind::nd_range && block_[axis] > 1 &&
        axis == axis_within_group(kernel_.job)) {
      Value* threads = builder_.CreateUDiv(local_size_[axis], widen(members_.count));
      local_id_[axis] = multiply_add(widen(members_.number), threads, local_id_[axis]);
    }
    if (kernel_.job.kernel.kind == kernel_kind::range && layout.block_axes == 1 && axis == 0) {
      // A coarse entry's blocks are full, which puts a thread's work-items a constant distance apart.
      local_size_[0] = builder_.CreateSelect(is_plain(), local_size_[0], index(format::ptx_block_threads));
    }

    Value* block = read(block_index[axis]);
    if (axis == 0) block = builder_.CreateUDiv(block, index(layout.group_parts));
    const bool fits_one_grid =
        known_size ? known_size <= format::ptx_max_grid[axis] : axis == 0 && variant.small_range;
    if (!fits_one_grid)
      block = builder_.CreateNUWAdd(block, launch_.member(index_type_, offsetof(ptx_parameters, first_block) +
                                                                           axis * sizeof(std::uint64_t)));
    group_id_[axis] = block;
    global_id_[axis] = multiply_add(block, local_size_[axis], local_id_[axis]);
    if (axis != layout.coarse_axis && (axis != 0 || kernel_.job.kernel.kind != kernel_kind::nd_range)) return;

    // The item's number is added last, so that the items' addresses differ by constants.
    const thread_items& taken = axis == layout.coarse_axis ? groups_ : columns_;
    Value* item = widen(taken.number);
    Value* count = widen(taken.count);
    if (kernel_.job.kernel.kind == kernel_kind::range && axis != 0) {
      global_id_[axis] = multiply_add(global_id_[axis], count, item);
      return;
    }
    group_id_[axis] = multiply_add(block, count, item);
    Value* first = multiply_add(builder_.CreateNUWMul(block, count), local_size_[axis], local_id_[axis]);
    global_id_[axis] = multiply_add(item, local_size_[axis], first);
  }

  void replace(builtin which, const by_axis& values) {
    replace_by_axis(*kernel_.module, which, [&](builder_type&, unsigned axis) { return values[axis]; });
  }

  kernel_module& kernel_;
  builder_type& builder_;
  llvm::IntegerType* index_type_;
  const launch_values launch_;
  std::array<std::uint32_t, 3> block_;
  thread_items groups_;
  thread_items columns_;
  thread_items members_;
  by_axis global_id_{}, global_size_{}, local_id_{}, local_size_{}, group_id_{}, group_count_{};
};

/// All local memory is sized at launch, variables first, because CUDA allows only 48 KiB of variables.
void lower_memory(kernel_module& kernel, builder_type& builder, positions& launch) {
  llvm::Module& module = *kernel.module;
  llvm::GlobalVariable* shared = declare_shared_memory(module);
  Value* start = builder.CreateAddrSpaceCast(builder.CreateInBoundsPtrAdd(shared, launch.local_offset()),
                                             builder.getPtrTy());
  codegen::lower_memory(kernel, builder, start);
  replace_calls(module, builtin::address_space, [](builder_type& builder, CallInst& call) {
    const auto number = [&](address_space space) { return builder.getInt32(static_cast<int>(space)); };
    const auto is_in = [&](intrinsic::ID test) {
      return builder.CreateIntrinsic(test, {call.getArgOperand(0)});
    };
    Value* unshared = builder.CreateSelect(is_in(intrinsic::nvvm_isspacep_local),
                                           number(address_space::work_item), number(address_space::global));
    return builder.CreateSelect(is_in(intrinsic::nvvm_isspacep_shared), number(address_space::local),
                                unshared);
  });
}

}  // namespace

void make_kernel_function(kernel_module& kernel) {
  choose_axes(kernel);
  choose_group_parts(kernel);
  find_results(kernel);
  replace_entry(kernel);
  llvm::Function& function = *kernel.entry;
  llvm::BranchInst* guard = guard_entry(function);
  builder_type builder(guard);
  positions launch(kernel, builder);
  guard->setCondition(launch.in_range());
  launch.replace_builtins();
  lower_memory(kernel, builder, launch);
  mark_closure_pointers(function, global_space);
  kernel.facts.sub_group_width = known_sub_group_width(kernel.job);
}

void allow_copy_of_closure(kernel_module& kernel) {
  if (architecture_of(kernel.job.target) >= 70 && isa_version_of(kernel.job.target) >= 77) return;
  for (llvm::Instruction* instruction : all_instructions(*kernel.module)) {
    const Value* pointer = llvm::getLoadStorePointerOperand(instruction);
    if (!pointer) continue;
    llvm::SmallVector<const Value*> objects;
    llvm::getUnderlyingObjects(pointer, objects, nullptr, 0);
    if (llvm::any_of(objects, llvm::IsaPred<llvm::Argument>))
      instruction->setMetadata(llvm::LLVMContext::MD_invariant_load, nullptr);
  }
}

}  // namespace spoke::codegen::ptx
