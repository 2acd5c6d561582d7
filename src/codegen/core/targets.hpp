// How the targets differ, for the code that they share.
#pragma once

#include "format/target.hpp"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

namespace spoke::codegen {

/// The width of every sub-group on an NVIDIA GPU.
inline constexpr unsigned warp_size = 32;

/// Which functions a target can leave as functions.
enum class kept_calls {
  /// Unoptimised targets gain nothing from more, and the checking device sees most in inlined code.
  recursive,
  /// Functions of numbers that touch no memory but their own variables, without recursion.
  arithmetic,
  any,
};

struct target_traits {
  format::target_kind kind;
  /// As `--target` spells it.
  llvm::StringLiteral name;
  llvm::StringLiteral description;
  llvm::StringLiteral file_extension;
  llvm::StringLiteral usual_processor = "native";
  /// Whether some lanes of a sub-group can meet without the rest.
  bool has_segments = false;
  kept_calls keeps = kept_calls::any;
  /// The hardware's width, if it has only one. A kernel may require any that divides it.
  unsigned fixed_sub_group_width = 0;
  /// Whether `target::spirv` gives the width for kernels that require none.
  bool is_told_sub_group_width = false;
  /// LLVM's SPIR-V back end keeps state, so only the first module that a process emits is valid.
  bool emits_only_once = false;
  /// Whether its backend runs launches side by side, once it knows what each touches.
  bool overlaps_launches = false;
};

/// In the order of target_kind.
inline constexpr target_traits all_targets[] = {
    {format::target_kind::cpu, "cpu", "Vectorised host code", ".so"},
    {.kind = format::target_kind::reference,
     .name = "reference",
     .description = "Host code for one work-item",
     .file_extension = ".so",
     .has_segments = true,
     .keeps = kept_calls::recursive},
    {.kind = format::target_kind::check,
     .name = "check",
     .description = "The same, for the checking device",
     .file_extension = ".so",
     .has_segments = true,
     .keeps = kept_calls::recursive},
    {.kind = format::target_kind::ptx,
     .name = "ptx",
     .description = "NVIDIA GPUs",
     .file_extension = ".ptx",
     .usual_processor = "sm_90",
     .has_segments = true,
     .fixed_sub_group_width = warp_size,
     .overlaps_launches = true},
    {.kind = format::target_kind::spirv,
     .name = "spirv",
     .description = "OpenCL and Level Zero devices",
     .file_extension = ".spv",
     .keeps = kept_calls::arithmetic,
     .is_told_sub_group_width = true,
     .emits_only_once = true},
};

inline const target_traits& traits_of(format::target_kind kind) {
  return llvm::ArrayRef(all_targets)[static_cast<std::size_t>(kind)];
}

}  // namespace spoke::codegen
