// Writes a random kernel as LLVM IR in the style of Clang's unoptimised output.
#pragma once

#include "selftest/random/plan.hpp"

#include <cstdint>
#include <set>
#include <string>
#include <vector>

namespace spoke::random {

/// A statement or an expression. A kernel stays free of races and undefined behaviour without any of them.
using part_id = std::uint64_t;

struct generated_kernel {
  std::string bitcode;
  std::string listing;
  /// Each part that is present, before those inside it.
  std::vector<part_id> parts;
};

generated_kernel generate(std::uint64_t seed, const plan& planned, const std::set<part_id>& left_out);

}  // namespace spoke::random
