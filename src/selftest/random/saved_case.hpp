// A kernel that once failed, kept whole with its launch and its data, so that the generator is free to
// change.
#pragma once

#include "selftest/random/plan.hpp"

#include <filesystem>

namespace spoke::random {

struct test_case {
  plan planned;
  std::string bitcode;
};

void save_case(const test_case& saved, const std::filesystem::path& file);
test_case load_case(const std::filesystem::path& file);

}  // namespace spoke::random
