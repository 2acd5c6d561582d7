// The findings that a user has asked not to hear of. docs/checking.md describes the file.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace spoke::backend::check {

inline constexpr const char* suppressions_variable = "SPOKE_CHECK_SUPPRESS";

struct suppression {
  std::uint32_t line = 0;
  // Patterns.
  std::string kind;
  std::string place;

  /// `places` are the finding's locations, and the names of its kernels.
  bool covers(const std::string& found_kind, std::span<const std::string> places) const;
};

/// Throws errc::invalid, naming the line at fault.
std::vector<suppression> read_suppressions(const std::string& path);

}  // namespace spoke::backend::check
