#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace spoke::cli {

/// Compiles every kernel in a binary's section of images for each target, on all the cores. Returns the
/// encoded format::ahead_of_time_code.
std::string compile_ahead_of_time(std::string_view images, const std::vector<std::string>& targets);

}  // namespace spoke::cli
