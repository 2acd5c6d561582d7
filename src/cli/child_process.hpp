#pragma once

#include <string>
#include <vector>

namespace spoke::cli {

/// Runs a program, found as a shell would find it, and returns the status that a shell would give it.
/// Signals meant to stop it do not stop the caller, which can then say what it saw.
int run_child(std::vector<std::string> command);

}  // namespace spoke::cli
