// Runs a region for several rows of work-items at once. What the rows share, such as a row of the second
// factor of a matrix product, is then loaded once, and each row's sums have registers of their own.
#pragma once

#include "codegen/cpu/lanes/patterns.hpp"

namespace spoke::codegen::cpu {

struct row_set {
  unsigned count = 1;
  /// Along which the rows follow each other.
  unsigned axis = 0;
  /// The work-items in a row, where the region knows its slot.
  std::uint64_t length = 0;
};

/// Whether the rows along `axis` can keep in step, and load enough of the same vectors to gain by it.
bool suits_rows_in_step(const pattern_analysis& patterns, unsigned axis);

/// A copy of such a region that takes the first row's arguments, and runs each instruction for all the rows
/// before the next. Where their ways could part, it has a test for `tests_rows_part`.
llvm::Function* put_rows_in_step(llvm::Function& region, row_set rows);

}  // namespace spoke::codegen::cpu
