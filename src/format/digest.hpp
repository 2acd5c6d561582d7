#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

namespace spoke::format {

/// A 128-bit hash that identifies content and detects damage. It is no defence against forgery.
struct digest {
  std::uint64_t low = 0;
  std::uint64_t high = 0;

  static digest of(std::string_view bytes);
  std::string hex() const;

  friend auto operator<=>(const digest&, const digest&) = default;
  static constexpr bool never_grows = true;
  static void fields(auto& self, auto& visit) { visit(self.low, self.high); }
};

}  // namespace spoke::format
