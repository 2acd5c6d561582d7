// How `spoke check` hears from every process that its program starts. Both ends come from one build.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace spoke::backend::check {

/// Names a file, to which each process appends encoded entries.
inline constexpr const char* tally_variable = "SPOKE_CHECK_TALLY";

struct tally_entry {
  enum class standing : std::uint8_t { device_opened, problem, note, suppressed };

  standing what = standing::device_opened;
  std::string kind = {};
  /// Each is `file:line`.
  std::vector<std::string> locations = {};
  std::vector<std::string> lines = {};
  /// The line of the file of suppressions that covers it.
  std::uint32_t suppression = 0;

  static void fields(auto& self, auto& visit) {
    visit(self.what, self.kind, self.locations, self.lines, self.suppression);
  }
};

/// Does nothing unless the variable is set.
void add_to_tally(const tally_entry& entry);

std::vector<tally_entry> read_tally(const std::string& path);

}  // namespace spoke::backend::check
