// Lets command lines that were written for DPC++ work.
#pragma once

#include <string>
#include <vector>

namespace spoke::driver {

/// Turns each of DPC++'s flags into Clang's and the plugin's, or drops it if it cannot change what a program
/// does. Throws for any other.
std::vector<std::string> translate_dpcpp_flags(const std::vector<std::string>& given);

}  // namespace spoke::driver
