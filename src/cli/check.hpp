#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace spoke::cli {

struct check_options {
  std::vector<std::string> command;
  std::filesystem::path suppressions;
  std::filesystem::path sarif;
};

/// Runs a program on the checking device. Returns its status, unless that is 0 and a problem was found.
int check(const check_options& options);

}  // namespace spoke::cli
