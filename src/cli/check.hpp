#pragma once

#include <string>
#include <vector>

namespace spoke::cli {

/// Runs a program on the checking device. Returns its status, unless that is 0 and something was found.
int check(const std::vector<std::string>& command);

}  // namespace spoke::cli
