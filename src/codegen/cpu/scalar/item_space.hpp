// How a launch's work-items are numbered and walked, and the lowering of the position builtins to match.
#pragma once

#include "codegen/core/kernel_module.hpp"
#include "codegen/passes/launch_values.hpp"

#include <llvm/IR/IRBuilder.h>

#include <array>

namespace spoke::codegen::cpu {

enum class traversal {
  /// A single task.
  single,
  /// Work-items share nothing, so work-groups mean nothing: x, y and z are global ids.
  flat,
  /// Group by group: x, y and z are local ids.
  rows,
  /// Group by group, as one row: x is the linear local id. This suits groups of any size.
  linear,
};

/// The context holds an array for each value. These extra slots keep the arrays out of each other's cache
/// sets.
inline constexpr unsigned context_padding = 16;

class item_space {
public:
  item_space(kernel_module& kernel, unsigned native_lanes);

  traversal kind = traversal::flat;
  bool has_groups = false;
  bool sees_sub_groups = false;
  unsigned sub_group_width = 1;
  /// The axis along which work-items become lanes.
  unsigned lane_axis = 0;
  /// Whether the kernel cannot tell which axis that is.
  bool lane_axis_is_free = true;

  /// If not 0, a flat walk takes several rows at once, in strips of this width.
  unsigned tile_width = 0;

  bool is_specialised() const { return job_.variant.is_specialised(); }

  /// How many values x, y or z takes, or 0 if that is known only at the launch.
  std::uint64_t extent(unsigned axis) const;
  /// How many work-items the launch has, or 0 likewise.
  std::uint64_t items() const { return global_size_[0] * global_size_[1] * global_size_[2]; }
  /// A number that divides both ends of every run of work-items along the axis.
  std::uint64_t granule(unsigned axis) const;
  /// A bound on x, y and z.
  std::uint64_t limit(unsigned axis) const;

  launch_values values(llvm::IRBuilderBase& builder, llvm::Value* launch) const {
    return {job_, builder, launch};
  }
  llvm::Value* items_in_group(llvm::IRBuilderBase&, llvm::Value* launch) const;
  /// How many slots the context has: the work-items rounded up to 64, and the padding.
  llvm::Value* context_capacity(llvm::IRBuilderBase&, llvm::Value* launch) const;

private:
  const format::job& job_;
  std::array<std::uint64_t, 3> local_size_{};
  std::array<std::uint64_t, 3> global_size_{};
  bool small_range_ = false;
};

/// Gives the kernel the parameters of a region, and computes positions and local memory's addresses from
/// them.
void lower_positions(kernel_module& kernel, const item_space& space);

/// Lowers __spoke_address_space in every region, once the sizes of the arena's parts are known.
void lower_address_spaces(kernel_module& kernel, const item_space& space,
                          std::uint64_t context_bytes_per_slot);

}  // namespace spoke::codegen::cpu
