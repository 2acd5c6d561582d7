#include "codegen/passes/launch_geometry.hpp"

#include "codegen/core/builtins.hpp"
#include "codegen/core/targets.hpp"

#include <spoke/position.hpp>

#include <llvm/Support/FormatVariadic.h>

#include <algorithm>

namespace spoke::codegen {
namespace {

/// No device has larger work-groups or wider sub-groups.
constexpr std::uint64_t largest_group = 1 << 20;
constexpr std::uint64_t widest_sub_group = max_sub_group_width;

/// What a size can be.
struct extent {
  std::uint64_t least = 1;
  std::uint64_t most = 1;

  static extent exactly_or_up_to(std::uint64_t known, std::uint64_t limit) {
    return known != 0 ? extent{known, known} : extent{1, limit};
  }
};

void bound(llvm::CallInst& call, std::uint64_t least, std::uint64_t most) {
  if (least == most) {
    call.replaceAllUsesWith(llvm::ConstantInt::get(call.getType(), least));
    call.eraseFromParent();
    return;
  }
  const unsigned bits = call.getType()->getIntegerBitWidth();
  call.addRangeRetAttr({llvm::APInt(bits, least), llvm::APInt(bits, most + 1)});
}

void bound_axes(llvm::Module& module, builtin id, builtin size, const std::array<extent, 3>& extents) {
  const auto extent_of = [&](llvm::CallInst* call) {
    return extents[*constant_argument<unsigned>(*call, 0)];
  };
  for (llvm::CallInst* call : calls_to(module, id)) bound(*call, 0, extent_of(call).most - 1);
  for (llvm::CallInst* call : calls_to(module, size))
    bound(*call, extent_of(call).least, extent_of(call).most);
}

}  // namespace

std::uint32_t known_sub_group_width(const format::job& job) {
  const std::uint32_t required = job.kernel.required_sub_group_size;
  const target_traits& traits = traits_of(job.target.kind);
  if (const unsigned fixed = traits.fixed_sub_group_width)
    return required != 0 && fixed % required == 0 ? required : fixed;
  return required == 0 && traits.is_told_sub_group_width ? job.target.spirv.sub_group_width : required;
}

std::array<std::uint32_t, 3> known_local_size(const format::job& job) {
  if (job.kernel.kind != kernel_kind::nd_range) return {};
  std::array<std::uint32_t, 3> size = job.variant.local_size;
  if (size[0] == 0) size = job.kernel.required_group_size;
  // An attribute leaves out the axes that the kernel does not have.
  if (size[0] != 0) std::ranges::replace(size, 0U, 1U);
  return size;
}

void fix_axes(kernel_module& kernel) {
  for (const builtin which : {builtin::global_id, builtin::global_size, builtin::local_id,
                              builtin::local_size, builtin::group_id, builtin::group_count}) {
    replace_calls(
        *kernel.module, which, [](llvm::IRBuilder<>& builder, llvm::CallInst& call) -> llvm::Value* {
          const auto along = [&](unsigned axis) {
            return builder.CreateCall(call.getCalledFunction(), builder.getInt32(axis));
          };
          if (const auto axis = constant_argument<unsigned>(call, 0)) return along(std::min(*axis, 2U));
          llvm::Value* result = along(2);
          for (const unsigned axis : {1, 0}) {
            llvm::Value* chosen = builder.CreateICmpEQ(call.getArgOperand(0), builder.getInt32(axis));
            result = builder.CreateSelect(chosen, along(axis), result);
          }
          return result;
        });
  }
}

void apply_launch_geometry(kernel_module& kernel) {
  const format::job& job = kernel.job;
  llvm::Module& module = *kernel.module;
  std::uint64_t most_items = job.variant.small_range ? INT32_MAX : INT64_MAX;
  if (job.kernel.kind == kernel_kind::single_task) most_items = 1;

  const std::array<std::uint32_t, 3> local_size = known_local_size(job);
  std::array<extent, 3> global;
  std::array<extent, 3> local;
  std::array<extent, 3> groups;
  for (unsigned axis = 0; axis < 3; ++axis) {
    global[axis] = extent::exactly_or_up_to(job.variant.global_size[axis], most_items);
    local[axis] = extent::exactly_or_up_to(local_size[axis], largest_group);
    groups[axis] = {std::max<std::uint64_t>(global[axis].least / local[axis].most, 1),
                    std::max<std::uint64_t>(global[axis].most / local[axis].least, 1)};
  }
  bound_axes(module, builtin::global_id, builtin::global_size, global);
  bound_axes(module, builtin::local_id, builtin::local_size, local);
  bound_axes(module, builtin::group_id, builtin::group_count, groups);

  const extent width = extent::exactly_or_up_to(known_sub_group_width(job), widest_sub_group);
  const std::uint64_t group_items = std::min(local[0].most * local[1].most * local[2].most, largest_group);
  for (llvm::CallInst* call : calls_to(module, builtin::sub_group_width))
    bound(*call, width.least, width.most);
  for (llvm::CallInst* call : calls_to(module, builtin::sub_group_lane)) bound(*call, 0, width.most - 1);
  // This lets LLVM do arithmetic on a narrow mask in 32 bits.
  for (llvm::CallInst* call : calls_to(module, builtin::ballot64))
    bound(*call, 0, llvm::maxUIntN(width.most));
  for (llvm::CallInst* call : calls_to(module, builtin::sub_group_id)) {
    bound(*call, 0, (group_items - 1) / width.least);
  }

  const auto report = [&](const char* what, const auto& size) {
    if (size[0] == 0) return;
    kernel.report(
        llvm::formatv("specialised for a {0} size of {1} x {2} x {3}", what, size[0], size[1], size[2]));
  };
  report("work-group", local_size);
  report("global", job.variant.global_size);
}

}  // namespace spoke::codegen
