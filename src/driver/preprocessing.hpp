// Preprocessing alone, for a file that may have a device pass.
//
// What is preprocessed for the host has lost the device's text. Compiling that would give wrong kernels, and
// ccache, which hashes it, would miss an edit.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace spoke::driver {

/// Does all the work of a command that only preprocesses, and returns its status. Where the passes differ,
/// the result holds both. Returns nothing for any other command, unless that would lose a device pass and is
/// refused. `command` starts with the path of Clang.
std::optional<int> preprocess_both_passes(const std::vector<std::string>& command);

}  // namespace spoke::driver
