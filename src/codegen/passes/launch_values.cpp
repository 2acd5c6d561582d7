#include "codegen/passes/launch_values.hpp"

#include "codegen/passes/launch_geometry.hpp"

namespace spoke::codegen {

using format::launch_parameters;
using llvm::Value;

Value* launch_values::member(llvm::Type* type, std::size_t offset) const {
  llvm::LoadInst* load =
      builder_.CreateLoad(type, builder_.CreateInBoundsPtrAdd(parameters_, builder_.getInt64(offset)));
  load->setMetadata(llvm::LLVMContext::MD_invariant_load, llvm::MDNode::get(builder_.getContext(), {}));
  return load;
}

Value* launch_values::global_size(unsigned axis) const {
  if (const std::uint64_t known = job_.variant.global_size[axis])
    return llvm::ConstantInt::get(index_, known);
  return member(index_, offsetof(launch_parameters, global_size) + axis * sizeof(std::uint64_t));
}

Value* launch_values::local_size(unsigned axis) const {
  const std::uint32_t known = job_.kernel.kind == kernel_kind::nd_range ? known_local_size(job_)[axis] : 1;
  if (known != 0) return llvm::ConstantInt::get(index_, known);
  return builder_.CreateZExt(
      member(builder_.getInt32Ty(), offsetof(launch_parameters, local_size) + axis * sizeof(std::uint32_t)),
      index_);
}

Value* launch_values::group_count(unsigned axis) const {
  const std::uint64_t global = job_.variant.global_size[axis];
  const std::uint32_t local = known_local_size(job_)[axis];
  if (global != 0 && local != 0) return llvm::ConstantInt::get(index_, global / local);
  return member(index_, offsetof(launch_parameters, group_count) + axis * sizeof(std::uint64_t));
}

Value* launch_values::dynamic_local_bytes() const {
  return member(builder_.getInt64Ty(), offsetof(launch_parameters, dynamic_local_bytes));
}

void replace_by_axis(llvm::Module& module, builtin which,
                     llvm::function_ref<Value*(llvm::IRBuilder<>&, unsigned)> build) {
  replace_calls(module, which, [&](llvm::IRBuilder<>& builder, llvm::CallInst& call) {
    const auto axis = constant_argument<unsigned>(call, 0);
    invariant(axis && *axis < 3, "every axis is a constant below 3");
    return builder.CreateZExt(build(builder, *axis), call.getType(), "", /*IsNonNeg=*/true);
  });
}

void lower_launch_memory(kernel_module& kernel, value_builder parameters, value_builder dynamic_local) {
  const auto lower = [&](builtin which, value_builder build) {
    replace_calls(*kernel.module, which,
                  [&](llvm::IRBuilder<>& builder, llvm::CallInst&) { return build(builder); });
  };
  const auto member = [&](llvm::IRBuilder<>& builder, llvm::Type* type, std::size_t offset) {
    return launch_values(kernel.job, builder, parameters(builder)).member(type, offset);
  };
  lower(builtin::dynamic_local, dynamic_local);
  lower(builtin::scratch, [&](llvm::IRBuilder<>& builder) {
    Value* offset = member(builder, builder.getInt32Ty(), offsetof(launch_parameters, scratch_offset));
    return builder.CreateInBoundsPtrAdd(dynamic_local(builder),
                                        builder.CreateZExt(offset, builder.getInt64Ty()));
  });
  lower(builtin::workspace, [&](llvm::IRBuilder<>& builder) {
    return member(builder, builder.getPtrTy(), offsetof(launch_parameters, workspace));
  });
}

}  // namespace spoke::codegen
