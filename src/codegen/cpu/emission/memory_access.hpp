// Loads and stores for a vector of work-items.
#pragma once

#include "codegen/cpu/lanes/lane_builder.hpp"
#include "codegen/cpu/planning/access_plan.hpp"

namespace spoke::codegen::cpu {

/// Builds a group's accesses, and defines the values of its loads. `streaming` is a flag that says whether
/// the launch moves more data than the caches hold, or null for never.
void emit_accesses(lane_builder& lanes, const access_group& group, llvm::Value* streaming);

}  // namespace spoke::codegen::cpu
