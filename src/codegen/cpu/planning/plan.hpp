// Chooses how to run each region: along which axis, how wide, and in how many versions.
#pragma once

#include "codegen/cpu/lanes/patterns.hpp"
#include "codegen/cpu/scalar/item_space.hpp"
#include "codegen/cpu/scalar/region.hpp"

#include <memory>
#include <string>

namespace spoke::codegen::cpu {

/// With neither version, the region runs one work-item at a time.
struct region_plan {
  region source;
  /// Runs whole vectors, perhaps several registers wide. Its guards may abandon it.
  std::unique_ptr<pattern_analysis> fast;
  /// Runs what the fast version leaves: the ends of rows, and vectors for which a guard failed.
  std::unique_ptr<pattern_analysis> general;
  /// If set, runs whole vectors of `rows` rows at once, in a function of its own. The others run what it
  /// leaves.
  std::unique_ptr<pattern_analysis> in_step = nullptr;
  unsigned rows = 1;
  /// If set, takes over where the general version keeps ending its vectors early, at the ends of tiny rows.
  std::unique_ptr<pattern_analysis> across_rows = nullptr;
  /// For people: what was chosen, and why.
  std::string description = {};

  /// The version that runs most work-items. Null if the region stays scalar.
  const pattern_analysis* vectors() const { return fast ? fast.get() : general.get(); }
};

/// Also sets the lane axis of `space`. The regions must not change while the plans live.
std::vector<region_plan> plan_regions(llvm::ArrayRef<region> regions, item_space& space, processor& cpu);

}  // namespace spoke::codegen::cpu
