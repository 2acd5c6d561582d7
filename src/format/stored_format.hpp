// The start of everything that users' binaries hold: what it is, and which version.
//
// A record that gains a field needs no new version. One that changes otherwise does, and a reader for the
// old.
#pragma once

#include "format/archive.hpp"

namespace spoke::format {

struct stored_format {
  std::array<char, 8> magic{};
  std::uint32_t version = 0;

  /// Steps past the header of this version or an earlier one, and returns which. Otherwise throws
  /// `malformed`.
  std::uint32_t expect_in(reader& in) const {
    stored_format found;
    in(found);
    if (found.magic != magic) throw malformed("it was not written by Spoke");
    if (found.version >= 1 && found.version <= version) return found.version;
    throw malformed("it has format version " + std::to_string(found.version) +
                    ", and this Spoke reads up to version " + std::to_string(version) +
                    "; use the Spoke that built the program, or a newer one");
  }

  static constexpr bool never_grows = true;
  static void fields(auto& self, auto& visit) { visit(self.magic, self.version); }
};

}  // namespace spoke::format
