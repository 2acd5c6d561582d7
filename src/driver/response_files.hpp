// Arguments that are kept in files, and named as @FILE.
#pragma once

#include <string>
#include <vector>

namespace spoke::driver {

/// Replaces each such name by the file's arguments, as Clang would.
std::vector<std::string> expand_response_files(const std::vector<std::string>& given);

/// Returns one argument that stands for all these in any program that this process starts or becomes.
std::string as_response_file(const std::vector<std::string>& arguments);

}  // namespace spoke::driver
