// `spoke profile`.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

namespace spoke::cli {

struct profile_options {
  /// The program and its arguments. Empty when there are logs to `load`.
  std::vector<std::string> command;
  std::filesystem::path trace;
  std::filesystem::path page;
  std::filesystem::path json;
  bool measures_limits = false;
  /// A folder in which to leave the logs, in place of a report.
  std::filesystem::path save;
  std::filesystem::path load;
  /// Empty, or the folders of two runs.
  std::vector<std::filesystem::path> compared;
  std::size_t rows = 15;
};

/// Returns the program's exit status. Throws if the program cannot be started, or the logs to load not read.
int profile(const profile_options& options);

}  // namespace spoke::cli
